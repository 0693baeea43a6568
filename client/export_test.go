package client

import "fmt"
import "github.com/nexus/nexus/api"

// DropIDs leaves the host as a long outage would.
func (h *Host) DropIDs() { h.ids.blocks = queue[*api.IdBlock]{} }

// Bounced counts the requests that are waiting out a "full".
func (h *Host) Bounced() int {
	h.outbox.mu.Lock()
	defer h.outbox.mu.Unlock()
	return len(h.outbox.bounced)
}

func Dbg(m []Move) (s string) { for _, x := range m { s += x.wire.String()+"; " }; return }
func (c *Claim) DbgItems() (s string) { for _, it := range c.Items.list { if it.holder != nil { var p int64; if it.spot.container != nil { p = it.spot.container.id }; s += fmt.Sprintf("[%d %s n=%d aside=%d taken=%v pins=%d in=%d moved=%v] ", it.id, it.Definition, it.Count, it.aside, it.taken, it.pins, p, it.moved) } }; return }
