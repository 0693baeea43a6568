package checker

// A History is the records of all game servers. Only each server's own must be added in order.
type History struct {
	// Operations counts the requests that succeeded, and Counts all records by kind.
	Operations int
	Counts     map[Kind]int
	// Refusals counts the refusals by code.
	Refusals map[string]int
	// BarterSaves counts the confirmed saves and logouts of sessions that have bartered.
	BarterSaves int

	moments   map[int64][][]Share // by host
	sessions  map[int64]*session
	transfers map[int64]*transfer
	loads     []Record
}

type session struct {
	id, key   int64
	loaded    State
	steps     []Goods
	transfers []*transfer // in the order of asking
	saved     int64       // the last step that was confirmed, or -1
	bartered  bool
}

type transfer struct {
	id     int64
	shares []Share
	answer Kind // "" if none was heard
}

// New returns an empty history.
func New() *History {
	return &History{
		Counts: map[Kind]int{}, Refusals: map[string]int{},
		moments: map[int64][][]Share{}, sessions: map[int64]*session{}, transfers: map[int64]*transfer{},
	}
}

// Add takes in a record.
func (h *History) Add(r Record) {
	h.Counts[r.Kind]++
	if r.Kind != Played && r.Kind != Bartered && r.Kind != Offered && r.Kind != Refused && r.Kind != Finished {
		h.Operations++
	}
	switch t := h.sessions[r.Session]; r.Kind {
	case Claimed:
		h.sessions[r.Session] = &session{id: r.Session, key: r.Key, loaded: *r.State, saved: -1}
	case Played:
		t.steps = append(t.steps, r.Goods)
	case Bartered:
		h.moments[r.Host] = append(h.moments[r.Host], r.Shares)
		for _, share := range r.Shares {
			t = h.sessions[share.Session]
			t.steps, t.bartered = append(t.steps, share.Goods), true
		}
	case Saved, Released:
		if t.saved = max(t.saved, r.Step); t.bartered {
			h.BarterSaves++
		}
	case Loaded:
		h.loads = append(h.loads, r)
	case Offered:
		offered := &transfer{id: r.Transfer, shares: r.Shares}
		h.transfers[r.Transfer] = offered
		for _, share := range r.Shares {
			if t := h.sessions[share.Session]; t != nil {
				t.transfers = append(t.transfers, offered)
			}
		}
	case Refused:
		h.Refusals[r.Code]++
		fallthrough
	case Transferred:
		if answered := h.transfers[r.Transfer]; answered != nil {
			answered.answer = r.Kind
		}
	}
}

func (t *transfer) shareOf(session int64) Share {
	for _, share := range t.shares {
		if share.Session == session {
			return share
		}
	}
	return Share{}
}
