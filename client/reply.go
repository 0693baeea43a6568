package client

import (
	"cmp"
	"slices"

	"github.com/nexus/nexus/api"
)

// synced applies a whole reply, before the game sees any event of it.
func (h *Host) synced(reply *api.SyncResponse) {
	f := h.flight
	if h.cursor, f.rounds, f.databaseAway = reply.Cursor, f.rounds[1:], false; len(f.rounds) > 0 {
		h.sendRound()
		return
	}
	if h.flight = nil; reply.Ids != nil {
		h.ids = append(h.ids, reply.Ids)
	}
	unsaved := make(map[int64]*api.Answer, len(reply.Unsaved))
	for _, answer := range reply.Unsaved {
		unsaved[answer.Key] = answer
	}
	later := keySet{}
	for _, s := range f.snapshots {
		if answer := unsaved[s.claim.key]; answer.GetLater() {
			later[s.claim.key] = true
		} else if answer != nil {
			s.refusal = cmp.Or(s.refusal, answer.Refusal)
		}
		s.settle(later[s.claim.key])
	}

	var again []*operation
	answers := reply.Answers
	for _, op := range f.operations {
		answer := &api.Answer{}
		if op.request != nil && len(answers) > 0 && answers[0].Ticket == op.request.Ticket {
			if answer, answers = answers[0], answers[1:]; answer.Refusal != nil {
				answer.Refusal = cmp.Or(op.refusalOfSaves(), answer.Refusal)
			}
		} else { // a Save, or a request that did not go because its claim's save could not
			answer.Later, answer.Refusal = later.hasAny(op.keys), op.refusalOfSaves()
		}
		if answer.Later {
			// Work on a shared accounts database may have committed all the same.
			op.inDoubt, again = op.request.GetTransfer() != nil && api.IsAccount(op.keys[0]), append(again, op)
			later.add(op.keys)
		} else {
			h.answered(op, answer)
		}
	}
	h.queue = append(again, h.queue...)
	for _, s := range f.snapshots {
		s.report()
	}
	h.endFlight()
}

// roundRefused ends the host, since nothing else follows from a cursor that a node will not take.
func (h *Host) roundRefused(refusal *api.Refusal) {
	f := h.flight
	h.flight = nil
	for _, op := range f.operations {
		h.refuse(op, refusal)
	}
	h.end(h.id)
	h.endFlight()
}

// roundTooLarge refuses the one value or request that a proxy will not pass, and goes on with the rest of the flight.
// If the round has run all the same, through another address, the node refuses this changed one and the host ends.
func (h *Host) roundTooLarge(refusal *api.Refusal) {
	f := h.flight
	round := f.rounds[0]
	for i, piece := range round.Saves {
		s := f.snapshots[slices.IndexFunc(f.snapshots, func(s *snapshot) bool { return s.save.Key == piece.Key })]
		s.refusal = refusal.CloneVT().About(piece.Key)
		round.Saves[i] = &api.SaveRequest{Key: piece.Key} // With no epoch, it has the node refuse the key's other pieces too.
	}
	f.operations = slices.DeleteFunc(f.operations, func(op *operation) bool {
		if !slices.Contains(round.Requests, op.request) {
			return false
		}
		h.refuse(op, refusal)
		return true
	})
	round.Requests = nil
	h.sendRound()
}

// endFlight takes in the news that overtook the reply.
func (h *Host) endFlight() {
	for _, notice := range h.earlyNotices {
		h.notify(notice)
	}
	h.earlyNotices, h.replyEnd = nil, h.polled+len(h.events)
}

// refusalOfSaves says why the save of one of the operation's claims was refused in this flight, if one was.
func (op *operation) refusalOfSaves() *api.Refusal {
	for _, c := range op.claims {
		if s := c.inFlight; s != nil && s.refusal != nil {
			return s.refusal
		}
	}
	return nil
}

func (h *Host) answered(op *operation, answer *api.Answer) {
	ticket, request, claims := Ticket{op}, op.request, op.claims
	if refusal := answer.Refusal; refusal != nil {
		h.refuse(op, refusal)
		if i := slices.IndexFunc(claims, func(c *Claim) bool { return c.key == refusal.Key }); i >= 0 && refusal.Code == api.Code_CLAIM_LOST {
			if op.abandons {
				h.lose(claims[i], refusal)
			} else {
				claims[i].heardLost(refusal)
			}
		}
		return
	}
	switch {
	case request == nil && !claims[0].Held():
		h.refuse(op, claims[0].over())
	case request == nil:
		h.finish(op, Saved{ticket, claims[0], h.link.now() - op.asked})
	case request.GetClaim() != nil:
		h.granted(op, answer)
	case request.GetRelease() != nil:
		h.finish(op, Released{ticket, claims[0]})
		h.release(claims[0], !op.abandons)
	case request.GetTransfer() != nil:
		h.finish(op, Transferred{ticket, answer.Effects, answer.Undelivered})
		for i, effect := range answer.Effects { // one for each claim, in order
			if claims[i].Held() {
				claims[i].apply(effect)
			}
		}
	case request.GetSubscribe() != nil:
		h.post.changed(request.GetSubscribe())
		h.finish(op, Done{ticket})
	case request.GetLoad() != nil:
		makeEditable(answer.Snapshot)
		h.finish(op, Loaded{ticket, answer.Snapshot})
	case request.IsRead():
		makeEditable(answer.List...)
		h.finish(op, Listed{ticket, answer.List})
	case answer.Key != 0:
		h.finish(op, Created{ticket, answer.Key})
	default:
		h.finish(op, Done{ticket})
	}
}
