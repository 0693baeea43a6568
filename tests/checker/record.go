// Package checker records what game servers did and heard, and checks that against the stored world.
// The checker knows only addition, and shares no code with nexus.
//
// A session is one claim on one character. The game writes the session's number and a count of its steps
// into the character, and each transfer mints a stamp for those who take part. So any state that
// is read says which state it ought to be.
//
// A barterer is a game server that never calls Transfer. It records all the steps between two polls as one
// moment, and what is stored of its sessions must be what they had at one of its moments.
package checker

import (
	"fmt"
	"maps"
	"slices"
)

// A Kind says what a record tells of.
type Kind string

// The kinds. What a game server means to do is recorded before it is done.
const (
	Claimed     Kind = "claimed"     // Session began on Key, and loaded State
	Played      Kind = "played"      // Session's next step makes the change Goods
	Bartered    Kind = "bartered"    // before Host's next poll, each of Shares is a next step of its session
	Saved       Kind = "saved"       // Session's save of Step, or of a later one, was confirmed
	Released    Kind = "released"    // Session's logout at Step was confirmed
	Loaded      Kind = "loaded"      // Key was read as State, by Session when it knew Step to be saved
	Offered     Kind = "offered"     // Transfer is about to be sent, with Shares
	Transferred Kind = "transferred" // Transfer was confirmed
	Refused     Kind = "refused"     // a request, which may be Transfer, was refused with Code
	Listed      Kind = "listed"      // a bank or a mailbox was read
	Finished    Kind = "finished"    // the game server has no request unanswered, and ends
)

// A Record is one line of the history.
type Record struct {
	Kind     Kind
	Host     int64   `json:",omitzero"`
	Key      int64   `json:",omitzero"`
	Session  int64   `json:",omitzero"`
	Step     int64   `json:",omitzero"`
	Transfer int64   `json:",omitzero"`
	Code     string  `json:",omitzero"`
	Goods    Goods   `json:",omitzero"`
	State    *State  `json:",omitzero"`
	Shares   []Share `json:",omitzero"`
}

// A State is a key as it was read. Session is 0 until a game has saved it.
type State struct {
	Session, Step int64
	Goods         Goods
}

// A Share is what a transfer or a hand-over changes for one key, which a session may hold at some step.
type Share struct {
	Key, Session, Step int64 `json:",omitzero"`
	Goods              Goods
}

// Goods are amounts, or changes in them, by item id or currency. None is zero.
type Goods map[int64]int64

// The currencies, and a count that games keep in a component by reading it and putting it back.
const (
	Gold   = -1
	Stamps = -2
	Tally  = -3
)

// Add makes a change, and returns the goods.
func (g Goods) Add(change Goods) Goods {
	for good, amount := range change {
		if g[good] += amount; g[good] == 0 {
			delete(g, good)
		}
	}
	return g
}

// Negated returns the opposite change.
func (g Goods) Negated() Goods {
	negated := make(Goods, len(g))
	for good, amount := range g {
		negated[good] = -amount
	}
	return negated
}

func (g Goods) String() string {
	var parts []string
	for _, good := range slices.Sorted(maps.Keys(g)) {
		name := map[int64]string{Gold: "gold", Stamps: "stamps", Tally: "tally"}[good]
		if name == "" {
			name = fmt.Sprint("item ", good)
		}
		parts = append(parts, fmt.Sprintf("%s: %+d", name, g[good]))
	}
	return fmt.Sprintf("%.400s", fmt.Sprint(parts))
}
