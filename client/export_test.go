package client

// DropIDs leaves the host as a long outage would.
func (h *Host) DropIDs() { h.ids = nil }

// Unpolled counts the events whose changes already show in the claims.
func (h *Host) Unpolled() int { return len(h.events) }
