package server

import (
	"slices"

	"connectrpc.com/connect/v2"
)

const maxTurnedBack = 200_000

// turnedBack lists the requests of a stream that were answered "full" and have not been accepted since.
// Later requests for their keys were already on their way, and must not overtake them.
type turnedBack struct {
	byKey    map[int64][]uint64 // tickets, in the order in which they first came
	byTicket map[uint64][]int64
}

func (t *turnedBack) blocks(ticket uint64, keys []int64) bool {
	return len(t.byKey) > 0 && slices.ContainsFunc(keys, func(key int64) bool {
		return len(t.byKey[key]) > 0 && t.byKey[key][0] != ticket
	})
}

func (t *turnedBack) add(ticket uint64, keys []int64) error {
	if _, known := t.byTicket[ticket]; known {
		return nil
	}
	if len(t.byTicket) >= maxTurnedBack {
		return connect.NewError(connect.CodeResourceExhausted, "the queue is full: resend what is unanswered, later, on a new stream")
	}
	if t.byKey == nil {
		t.byKey, t.byTicket = map[int64][]uint64{}, map[uint64][]int64{}
	}
	t.byTicket[ticket] = keys
	for _, key := range keys {
		t.byKey[key] = append(t.byKey[key], ticket)
	}
	return nil
}

func (t *turnedBack) remove(ticket uint64) {
	for _, key := range t.byTicket[ticket] {
		switch tickets := t.byKey[key]; {
		case len(tickets) == 1:
			delete(t.byKey, key)
		case tickets[0] == ticket:
			t.byKey[key] = tickets[1:]
		default:
			t.byKey[key] = slices.DeleteFunc(tickets, func(other uint64) bool { return other == ticket })
		}
	}
	delete(t.byTicket, ticket)
}
