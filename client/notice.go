package client

import "github.com/nexus/nexus/api"

func (h *Host) notify(notice *api.Notice) {
	l := h.keyQueues[notice.Key]
	if l == nil {
		return
	}
	c := l.claim
	if c == nil || notice.Epoch > c.epoch {
		// A pulse can overtake the answer to the claim that its news is about.
		l.early = append(l.early, notice)
		return
	}
	if notice.Epoch != c.epoch {
		return
	}
	switch notice.Kind {
	case api.NoticeKind_LOST:
		h.lose(c, api.RefuseKey(api.Code_CLAIM_LOST, c.key, "the claim was ended: %s", notice.Reason))
	case api.NoticeKind_KICKED:
		h.emit(Kicked{c, notice.Reason})
	case api.NoticeKind_PARCEL_WAITING:
		h.emit(ParcelWaiting{c, notice.Parcel})
	}
}

func (h *Host) lose(c *Claim, reason *api.Refusal) {
	if c.Held() {
		c.trouble = reason
		h.end(c)
		h.emit(Lost{c, reason})
	}
}

// giveUp ends a claim whose stored state the host can no longer be sure of.
func (h *Host) giveUp(c *Claim, reason *api.Refusal) {
	if c.Held() {
		h.disown(c.name())
		h.lose(c, reason)
	}
}

// disown releases a claim that the game does not have, ahead of all that waits for its key.
func (h *Host) disown(claim *api.SaveRequest) {
	op := &operation{cancelled: true, request: &api.Request{Request: &api.Request_Release{
		Release: &api.ReleaseRequest{Operation: newOperationID(), Save: claim},
	}}}
	h.count(op)
	h.start(op)
}
