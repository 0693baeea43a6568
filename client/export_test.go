package client

import "github.com/nexus/nexus/api"

// DropIDs leaves the host as a long outage would.
func (h *Host) DropIDs() { h.ids.blocks = queue[*api.IdBlock]{} }

// Bounced counts the requests that are waiting out a "full".
func (h *Host) Bounced() int {
	h.outbox.mu.Lock()
	defer h.outbox.mu.Unlock()
	return len(h.outbox.bounced)
}
