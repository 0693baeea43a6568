package client

import "github.com/nexus/nexus/api"

// Load reads any key without claiming it, such as an account for its wallet. The answer is [Loaded].
func (h *Host) Load(key int64) Ticket {
	request := &api.LoadRequest{Key: key}
	return h.submit(&api.Request{Request: &api.Request_Load{Load: request}})
}
