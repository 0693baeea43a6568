package client

// DropIDs leaves the host as a long outage would.
func (h *Host) DropIDs() { h.ids = nil }
