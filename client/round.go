package client

import (
	"slices"

	"github.com/nexus/nexus/api"
)

const (
	// roundSize is what a round aims to stay under, in bytes. Proxies let that through by default.
	roundSize = 480 << 10
	// roundRequests bounds the work of a round whose requests are nearly all answered "later".
	roundRequests = 1024
	// roundMessages, and half of roundSize, is what a round has for messages. Other work passes those that are left.
	roundMessages = 2048
)

// A flight is the work that commits together. That takes one round, or several if the saves are large.
type flight struct {
	rounds       []*api.SyncRequest // the first is in flight
	snapshots    []*snapshot
	operations   []*operation
	databaseAway bool
}

// startRound sends the requests that can go and the saves that are due, if there are any.
func (h *Host) startRound() {
	goodsAreDue := h.schedule.advance(h.link.now())
	defer func() { h.link.wake(h.schedule.next()) }()

	f := &flight{}
	if !h.numberItems() { // Saving without an item that lacks its id would store a state that never was.
		f.rounds = []*api.SyncRequest{{}}
	} else if f.operations = h.takeOperations(); h.takeSnapshots(f, goodsAreDue) || len(f.operations) > 0 || h.needsIDs() {
		f.pack()
	} else {
		return
	}
	f.rounds[len(f.rounds)-1].WantIds = h.needsIDs()
	h.flight = f
	h.sendRound()
}

func (h *Host) sendRound() {
	round := h.flight.rounds[0]
	round.Host, round.Cursor = h.id, h.cursor
	h.link.sync(round)
}

// takeOperations takes from the queue what one round can carry. What stays keeps all later work on its keys behind it.
func (h *Host) takeOperations() (taken []*operation) {
	queue := h.queue
	h.queue = nil
	waiting := keySet{}
	requests, size := 0, 0
	messages, messageSize := 0, 0
	for i, op := range queue {
		isMessage := op.request.GetSendMessage() != nil
		if isMessage && (waiting[api.MessageOrder] || messages == roundMessages || messageSize+op.size > roundSize/2) {
			h.queue, waiting[api.MessageOrder] = append(h.queue, op), true
			continue
		}
		if op.request != nil && requests+messages > 0 && (requests == roundRequests || size+op.size > roundSize) {
			h.queue = append(h.queue, queue[i:]...)
			break
		}
		switch lost := slices.IndexFunc(op.claims, func(c *Claim) bool { return !c.Held() }); {
		case lost >= 0:
			waiting.add(op.keys) // until the game has seen the refusal
			h.refuse(op, op.claims[lost].over())
		case op.cancelled && !op.abandons:
			h.finish(op, nil)
		// A logout waits until the game has seen the claim's earlier answers, so that what it does about them is saved.
		case waiting.hasAny(op.keys) || op.request.GetRelease() != nil && op.claims[0].inRound || op.after > h.polled && !h.closed:
			h.queue = append(h.queue, op)
			waiting.add(op.keys)
		default:
			if taken = append(taken, op); isMessage {
				messages, messageSize, size = messages+1, messageSize+op.size, size+op.size
			} else if op.request != nil {
				requests, size = requests+1, size+op.size
			} else if c := op.claims[0]; c.waitingSave == op {
				c.waitingSave = nil
			}
			h.markClaims(op, true)
		}
	}
	for _, op := range taken {
		h.markClaims(op, false)
	}
	return taken
}

func (h *Host) markClaims(op *operation, inRound bool) {
	for _, key := range op.keys {
		if c := h.claims[key]; c != nil {
			c.inRound = inRound
		}
	}
}

// takeSnapshots finds what is to be saved, and reports whether there is anything. If any claim's goods have
// changed, every claim whose goods have changed is saved with it. That is what keeps them at one moment.
func (h *Host) takeSnapshots(f *flight, goodsAreDue bool) bool {
	var seen []*Claim
	take := func(c *Claim, autosave bool) {
		if c.inRound || !c.held || c.abandoned && autosave {
			return
		}
		c.inRound, c.overdue, seen = true, false, append(seen, c)
		s := c.frozen
		if s == nil {
			s = c.snapshot()
		}
		if !s.done && (!s.save.IsEmpty() || c.doubted != nil) {
			s.autosave, c.inFlight, f.snapshots = autosave, s, append(f.snapshots, s)
			goodsAreDue = goodsAreDue || s.save.ChangesGoods()
		}
	}
	for _, op := range f.operations {
		for _, c := range op.claims {
			if !op.abandons {
				take(c, false)
			}
		}
	}
	for _, c := range h.schedule.takeDue() {
		// Changed goods are about to be saved anyway, and saving them now would mean looking at every claim.
		if c.doubted != nil || c.interval < h.options.GoodsInterval || !c.goodsChanged() {
			take(c, true)
		} else {
			c.overdue = true
		}
	}
	if goodsAreDue {
		claims := h.schedule.claims
		changed := make([]bool, len(claims))
		h.link.spread(len(claims), func(from, to int) {
			for i := from; i < to; i++ {
				changed[i] = !claims[i].inRound && (claims[i].overdue || claims[i].goodsChanged())
			}
		})
		for i, c := range claims {
			if changed[i] {
				take(c, true)
			}
		}
		h.schedule.goodsSaved(f.snapshots, h.options.GoodsInterval)
	}
	for _, c := range seen {
		c.inRound = false
	}
	return len(f.snapshots) > 0
}

// pack lays the flight out as rounds. All but the last are staged, and the last has the requests.
func (f *flight) pack() {
	round, size := &api.SyncRequest{}, 0
	makeRoom := func(more int) {
		if size > 0 && size+more > roundSize {
			round.Staged = true
			f.rounds, round, size = append(f.rounds, round), &api.SyncRequest{}, 0
		}
		size += more
	}
	for _, s := range f.snapshots {
		pieces, whole := []*api.SaveRequest{&s.save}, s.save.SizeVT()
		if whole > roundSize {
			// A value that no round could carry is refused here, as a node would refuse it.
			if s.refusal = s.save.Data.Validate().In("data").About(s.save.Key); s.refusal != nil {
				continue
			}
			pieces = s.save.Pieces()
		}
		for _, piece := range pieces {
			if len(pieces) > 1 {
				whole = piece.SizeVT()
			}
			makeRoom(whole)
			round.Saves = append(round.Saves, piece)
		}
	}
	var requests []*api.Request
	requestSize := 0
	for _, op := range f.operations {
		if op.request != nil && op.refusalOfSaves() == nil {
			requests, requestSize = append(requests, op.request), requestSize+op.size
		}
	}
	makeRoom(requestSize)
	round.Requests = requests
	f.rounds = append(f.rounds, round)
}

type keySet map[int64]bool

func (s keySet) add(keys []int64) {
	for _, key := range keys {
		s[key] = true
	}
}

func (s keySet) hasAny(keys []int64) bool {
	return len(s) > 0 && slices.ContainsFunc(keys, func(key int64) bool { return s[key] })
}
