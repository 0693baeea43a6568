// Package rules decides what requests do to the stored world: who may write a key, where an item may
// go, whether a transfer is allowed. It has no SQL, clock or goroutine. It asks a Source for facts,
// changes them in memory, and leaves the writing of those changes to its caller.
package rules

import (
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// A Source supplies stored facts.
type Source interface {
	// Read puts what each view wants. It locks keys before it reads anything else.
	Read(facts *Facts) error
	NewID() (int64, error)
}

// Facts is all that the rules can know.
type Facts struct {
	Now time.Time // the database's clock, which the first Read sets

	Keys         View[int64, *realm.Key]
	Locked       map[int64]bool // keys that another transaction holds
	Entitlements View[int64, []string]
	Items        View[int64, *realm.Item]
	Slots        View[Slot, int64]
	Contents     View[Container, []int64] // with each item put in Items
	Holdings     View[int64, []int64]     // at every depth, and likewise
	Entries      View[EntryMap, []string]
	Parcels      View[int64, *realm.Parcel]
	Mailboxes    View[int64, int] // how many parcels wait for a character
	Hosts        View[int64, *realm.Host]
	Counters     View[string, int64]

	Standings View[int64, *Standing] // by account, as are the next two
	Online    View[int64, int64]
	Rosters   View[int64, []int32]
	Names     View[string, int64] // of characters
	Templates View[string, *api.Data]
}

// A Container is an item, or with a Parent of 0 the key itself.
type Container struct{ Holder, Parent int64 }

// A Slot is a place for one item.
type Slot struct {
	Container
	Name string
}

// A Standing says why an account may not play, if it may not.
type Standing struct{ Barred *api.Refusal }

// Options are the configured rules.
type Options struct {
	Slots     int  // characters of one account
	OneOnline bool // an account has one character online at a time
	Lease     time.Duration
	// Steady is whether this node has had a full lease of contact with the database.
	Steady bool
}

// A World is one transaction's view of the realm.
type World struct {
	Facts
	Log
	options Options
	source  Source
	size    int // a hint, for allocation
	views   []view

	wanting  bool
	err      error
	stuck    int64
	try      int32
	tried    []interface{ undo() } // the cells that this try has changed
	arrivals map[int64][]int64     // items that were put into a container or key; some have left since
	transfer transfer
}

// A Log is what the rules write without reading it first.
type Log struct {
	Characters []*realm.Character // new ones, without their parts
	Worlds     []*realm.World
	Dirt       []Dirt
	Ledger     []*realm.LedgerEntry
	Notices    []*realm.Notice
	Sessions   []Session // those that a release has ended, or that a claim follows
}

// A Session is one claim on a character.
type Session struct{ Character, Epoch int64 }

// Dirt is a change to a key's parts and maps. Its items and currencies are already in the Facts.
type Dirt struct {
	Key     int64
	Data    *api.Data
	Removed *api.Removed
}

type view interface {
	bind(*World)
	settle()
}

// New returns a world that knows nothing yet, for about this many requests.
func New(source Source, options Options, requests int) *World {
	w := &World{options: options, source: source, size: requests, arrivals: map[int64][]int64{}}
	w.Locked = map[int64]bool{}
	w.views = []view{
		&w.Keys, &w.Entitlements, &w.Items, &w.Slots, &w.Contents, &w.Holdings, &w.Entries,
		&w.Parcels, &w.Mailboxes, &w.Hosts, &w.Counters, &w.Standings, &w.Online, &w.Rosters, &w.Names, &w.Templates,
	}
	for _, v := range w.views {
		v.bind(w)
	}
	return w
}

// Err returns the Source's first error. After one, no decision counts.
func (w *World) Err() error { return w.err }

// Try makes a change all or nothing. It is undone if it is refused, or if it needs a key that
// another transaction holds: that key is then returned, and the change is to be tried again later.
func (w *World) Try(change func() *api.Refusal) (refusal *api.Refusal, stuck int64) {
	log := w.Log
	w.try, w.tried, w.stuck = w.try+1, w.tried[:0], 0
	if refusal = change(); refusal == nil && w.stuck == 0 {
		return nil, 0
	}
	for _, cell := range w.tried {
		cell.undo()
	}
	w.Log = log
	if w.stuck != 0 {
		return nil, w.stuck
	}
	return refusal, 0
}

// Stuck reports whether the change being tried has met a key that another transaction holds.
func (w *World) Stuck() bool { return w.stuck != 0 }

func (w *World) fetch() {
	if w.err == nil {
		w.err = w.source.Read(&w.Facts)
	}
	w.wanting = false
	for _, v := range w.views {
		v.settle()
	}
}

// NewID returns an id that nothing has.
func (w *World) NewID() (id int64) {
	if w.err == nil {
		id, w.err = w.source.NewID()
	}
	return id
}
