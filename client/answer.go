package client

import (
	"slices"

	"github.com/nexus/nexus/api"
)

// answered applies an answer. An operation's own event comes before any that follows from it.
func (h *Host) answered(op *operation, answer *api.Answer) {
	defer h.finish(op)
	if op.reserved != nil {
		op.reserved.release()
	}
	if op.request.GetRelease() != nil && len(op.claims) > 0 {
		op.claims[0].leaving--
	}
	if answer.Refusal != nil {
		h.refused(op, answer.Refusal)
		return
	}
	for _, c := range op.claims {
		c.base, c.maybeStored, c.trouble = c.version, c.version, nil
	}
	if claim := op.request.GetClaim(); claim != nil {
		h.granted(op, claim, answer)
	} else if !op.cancelled {
		h.emit(h.committed(op, answer))
	}
}

func (h *Host) committed(op *operation, answer *api.Answer) Event {
	ticket := op.ticket()
	switch op.request.Request.(type) {
	case *api.Request_Save:
		return Saved{ticket, op.claims[0], h.autosaves.now() - op.asked}
	case *api.Request_Release:
		op.claims[0].released = true
		h.end(op.claims[0])
		return Released{ticket, op.claims[0]}
	case *api.Request_Transfer:
		for _, effect := range answer.Effects {
			if i := slices.IndexFunc(op.claims, func(c *Claim) bool { return c.key == effect.Key && c.Held() }); i >= 0 {
				op.claims[i].applyBalances(effect.Currencies)
				op.claims[i].Items.apply(effect)
			}
		}
		return Transferred{ticket, answer.Effects}
	case *api.Request_Load:
		return Loaded{ticket, answer.Snapshot}
	}
	if op.request.IsRead() {
		return Listed{ticket, answer.List}
	} else if answer.Key != 0 {
		return Created{ticket, answer.Key}
	}
	return Done{ticket}
}

func (h *Host) granted(op *operation, request *api.ClaimRequest, answer *api.Answer) {
	l := op.keyQueues[0]
	if l.claim != nil {
		h.lose(l.claim, l.claim.over()) // It must have ended, or this one would have been refused.
	}
	if op.cancelled || h.closed || h.ended || request.Host != h.id {
		h.disown(&api.SaveRequest{Key: l.key, Host: request.Host, Epoch: answer.Epoch})
		h.refused(op, api.RefuseKey(api.Code_HOST_ENDED, l.key, "the host ended before the claim arrived"))
		return
	}
	c := h.hold(l, answer)
	h.emit(Claimed{op.ticket(), c})
	if c.About.GetCharacter().GetParcelsWaiting() {
		h.emit(ParcelWaiting{Claim: c})
	}
	early := l.early
	l.early = nil
	for _, notice := range early {
		h.notify(notice)
	}
}

func (h *Host) refused(op *operation, refusal *api.Refusal) {
	if !op.cancelled {
		event := Refused{Ticket: op.ticket(), Refusal: refusal}
		if len(op.claims) > 0 && op.request.GetTransfer() == nil {
			event.Claim = op.claims[0]
		}
		h.emit(event)
	}
	if refusal.Code == api.Code_HOST_ENDED {
		h.pulseNow.raise() // The pulse finds out for all claims, and registers anew.
	}
	if !op.started {
		return
	}
	for _, c := range op.claims {
		if !c.Held() {
			continue
		}
		c.trouble = refusal
		atFault := refusal.Key == c.key || refusal.Key == 0 && len(op.claims) == 1
		switch refusal.Code {
		case api.Code_INVALID, api.Code_TOO_LARGE:
			// Every node refuses these alike, so no earlier sending can have been stored.
		case api.Code_EXPIRED:
			h.giveUp(c, refusal)
		case api.Code_HOST_ENDED:
			h.lose(c, refusal)
		case api.Code_CLAIM_LOST, api.Code_STALE_BASE, api.Code_OVERTAKEN:
			if atFault {
				h.giveUp(c, refusal)
			}
		default:
			c.maybeStored = c.version
		}
	}
}
