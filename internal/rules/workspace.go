// Package rules decides what requests do to a realm: who may write a key, where an item may go,
// whether a transfer is allowed. It has no SQL, clock or goroutine.
//
// A [Workspace] asks a [Source] for the facts that it needs, and changes them in memory. Its caller
// then writes the difference. Each kind of request and move has one rule, in the file of its subject.
package rules

import (
	"time"

	"github.com/google/uuid"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/names"
	"github.com/nexus/nexus/models/realm"
)

// A Source supplies stored facts.
type Source interface {
	// Read puts what each view wants. It locks keys before it reads anything else.
	Read(facts *Facts) error
	NewID() (int64, error)
}

// Facts is all that the rules can know. Each view needs a line in New.
type Facts struct {
	Now    time.Time      // the database's clock, which the first Read sets
	Locked map[int64]bool // keys that another transaction holds

	Keys         View[int64, *realm.Key]
	Entitlements View[int64, []string] // by account
	Entries      View[KeyMap, []Entry]
	Revisions    View[KeyComponent, int64] // as stored, whatever PartChanges has done since
	Hosts        View[int64, *realm.Host]
	LapsedClaims View[int64, []realm.LapsedClaim] // by host
	Counters     View[string, int64]
	Templates    View[string, *api.Data]
	Orders       View[uuid.UUID, *realm.Order]

	Whereabouts View[int64, *realm.Key] // read without a lock
	GuildHosts  View[int64, []int64]    // those that play a member or are being handed one, and perhaps 0
	Subscribers View[string, []int64]   // a topic's hosts
	Topics      View[int64, []string]   // by host

	Items    View[int64, *realm.Item]
	Slots    View[Slot, int64]        // the item in each
	Contents View[Container, []int64] // the items directly inside, each of which the Source also puts in Items
	Holdings View[int64, []int64]     // a key's items at every depth, likewise

	Parcels   View[int64, *realm.Parcel]
	Mailboxes View[Mailbox, int]   // how many stored parcels lie in each
	ParcelsOf View[int64, []int64] // those that wait for a character, or may come back to it

	Accounts       View[int64, *Account]
	Online         View[int64, int64]            // the claimed character of an account
	UsedSlots      View[int64, []int32]          // an account's character slots, in order
	Characters     View[int64, *realm.Character] // without their parts
	CharacterNames View[string, int64]

	Guilds     View[int64, *realm.Guild]
	GuildNames View[string, int64]
	GuildSizes View[int64, int]
	Members    View[int64, *realm.GuildMember] // by character

	Plots     View[int64, *realm.Plot]
	Addresses View[string, int64]
	PlotsOf   View[int64, []int64] // by owner
}

// A Container is an item, or with a Parent of 0 the key itself.
type Container struct{ Holder, Parent int64 }

// A Slot is a place for one item.
type Slot struct {
	Container
	Name string
}

// An Account is what the rules know of one.
type Account struct {
	Barred *api.Refusal // why it may not play, or nil
}

// Options are the configured rules.
type Options struct {
	Slots     int  // characters of one account
	OneOnline bool // an account has one character online at a time
	Lease     time.Duration
	Names     names.Rules
	// Steady is whether this node has had a full lease of contact with the database.
	Steady bool
}

// A Workspace is what one transaction has read of the realm, with its changes so far.
type Workspace struct {
	Facts
	Log
	// InRound says that what is being decided is part of a round. A round's cursor orders its saves, so they need no versions.
	InRound bool
	// Meter bounds the messages of what is being decided. Nil leaves them unbounded.
	Meter Meter

	options Options
	source  Source
	size    int // a hint, for allocation
	views   []view

	wanting       bool // some view has a fact to read
	afterPrefetch []func()
	err           error
	lockedKey     int64                    // the first that this try has needed and could not have
	try           int32                    // counts the calls of Try
	tried         []interface{ undo() }    // the cells that this try has changed
	arrivals      map[int64][]int64        // items that were put into a container or key; some have left since
	mailboxGrowth View[Mailbox, int]       // never read from the Source: a view so that Try undoes it
	hashed        map[*api.Component]int64 // the revisions of components in PartChanges
	answer        *api.Answer              // of the request that is being decided
	transfer      transfer
}

// A Log is what the rules write without reading it first.
type Log struct {
	Worlds      []*realm.World
	PartChanges []PartChange
	Puts        []KeyComponent // of characters, by moves
	Ledger      []*realm.LedgerEntry
	Notices     []*realm.Notice
	Lapsed      []*realm.LapsedClaim
	Sessions    []Session // those that are over: a release has ended them, or a new claim follows them

	DroppedIndexes []string

	Messages     []*realm.Message
	Departures   []Departure
	TopicChanges []TopicChange
	arrived      []int64 // characters that have been claimed
}

// A Session is one claim on a character.
type Session struct{ Character, Epoch int64 }

// A PartChange is a change to a key's parts and maps. Changes to its items and currencies are in the Facts.
type PartChange struct {
	Key     int64
	Data    *api.Data
	Removed *api.Removed
}

type view interface {
	bind(*Workspace)
	settle()
}

// New returns a workspace that knows nothing yet, for about this many requests.
func New(source Source, options Options, requests int) *Workspace {
	w := &Workspace{options: options, source: source, size: requests, arrivals: map[int64][]int64{}}
	w.Locked = map[int64]bool{}
	w.views = []view{
		&w.Keys, &w.Entitlements, &w.Entries, &w.Revisions, &w.Hosts, &w.LapsedClaims, &w.Counters, &w.Templates, &w.Orders,
		&w.Whereabouts, &w.GuildHosts, &w.Subscribers, &w.Topics,
		&w.Items, &w.Slots, &w.Contents, &w.Holdings,
		&w.Parcels, &w.Mailboxes, &w.ParcelsOf, &w.mailboxGrowth,
		&w.Accounts, &w.Online, &w.UsedSlots, &w.Characters, &w.CharacterNames,
		&w.Guilds, &w.GuildNames, &w.GuildSizes, &w.Members,
		&w.Plots, &w.Addresses, &w.PlotsOf,
	}
	for _, v := range w.views {
		v.bind(w)
	}
	return w
}

// Err returns the Source's first error. After one, no decision counts.
func (w *Workspace) Err() error { return w.err }

// Try makes a change all or nothing. It is undone if it is refused, or if it needs a key that
// another transaction holds: that key is then returned, and the change is to be tried again later.
func (w *Workspace) Try(change func() *api.Refusal) (refusal *api.Refusal, lockedKey int64) {
	log := w.Log
	w.try, w.tried, w.lockedKey = w.try+1, w.tried[:0], 0
	if refusal = change(); refusal == nil && w.lockedKey == 0 {
		return nil, 0
	}
	for _, cell := range w.tried {
		cell.undo()
	}
	w.Log = log
	if w.lockedKey != 0 {
		return nil, w.lockedKey
	}
	return refusal, 0
}

func (w *Workspace) fetch() {
	if w.err == nil {
		w.err = w.source.Read(&w.Facts)
	}
	w.wanting = false
	for _, v := range w.views {
		v.settle()
	}
}

// newID returns an id that nothing has.
func (w *Workspace) newID() (id int64) {
	if w.err == nil {
		id, w.err = w.source.NewID()
	}
	return id
}
