package client

import "iter"

// Poll takes the autosaves that are due, then applies the answers that have come and yields their
// events. It never blocks. The loop may make requests, and may break: the rest wait for the next Poll.
func (h *Host) Poll() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		h.autosave()
		h.inbox.moveTo(&h.arrived)
		for {
			for h.events.len() > 0 {
				if !yield(h.events.pop()) {
					h.inbox.ready.raise()
					return
				}
			}
			if h.arrived.len() == 0 {
				return
			}
			h.apply(h.arrived.pop())
		}
	}
}

// Ready is for a loop with no tick: it receives when Poll may have something to do.
func (h *Host) Ready() <-chan struct{} { return h.inbox.ready }

func (h *Host) apply(d delivery) {
	switch {
	case d.work != nil:
		d.work()
	case d.answer.Unavailable:
		h.turnAway(d.op)
	default:
		h.answered(d.op, d.answer)
	}
}

func (h *Host) emit(event Event) {
	if event != nil {
		h.events.push(event)
	}
}
