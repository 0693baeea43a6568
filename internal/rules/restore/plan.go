// Package restore decides what restoring a point does to a character. It has no I/O.
//
// Saves create, destroy, split and merge stacks without a word in the ledger, so following ids is not enough.
// Two bounds hold at once. Each of the point's stacks is followed through the ledger, and only what has
// neither left nor stayed can come back. And of each definition or currency, the character never ends
// with more than it had, plus what it was given, less what it gave.
package restore

import (
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
)

// Facts is all that a plan rests on.
type Facts struct {
	Character int64
	Then, Now *api.Data
	Moves     []realm.LedgerEntry // the character's since the point, in order
	Holders   map[int64]int64     // of each of the point's items that exists
	// Puts are the components that transfers have put or removed since. They stay as they are, like what was paid for them.
	Puts []string
	// Undoes is the operation that the point was kept before. What that minted is taken back.
	Undoes    uuid.UUID
	DropGains bool
}

// A Plan is a change, and its description for people.
type Plan struct {
	*adminapi.Restoration
	Change rules.Correction
}

// Reason is what the ledger tells people about a plan's mints and burns.
func Reason(point int64, why string) string {
	return fmt.Sprintf("restore to point %d: %s", point, why)
}

// Decide plans a restore.
func Decide(f Facts) *Plan {
	p := &Plan{Restoration: &adminapi.Restoration{}, Change: rules.Correction{ByRestore: true}}
	wanted := &api.Data{State: f.Then.State, Components: maps.Clone(f.Then.Components), IndexEntries: f.Then.IndexEntries}
	for _, name := range f.Puts {
		if delete(wanted.Components, name); f.Now.Components[name] != nil {
			api.ComponentMap.Put(wanted, name, f.Now.Components[name])
		}
	}
	p.revertParts(wanted, f.Now)
	p.settleCurrencies(f)
	p.settleItems(f)
	return p
}

func (p *Plan) revertParts(then, now *api.Data) {
	p.Change.Parts = then
	p.Reverted = Compare(&api.Data{State: now.State, Components: now.Components, IndexEntries: now.IndexEntries}, p.Change.Parts)
	p.Change.Removed = &api.Removed{}
	for _, m := range api.Maps {
		had := m.Names(then)
		m.Remove(p.Change.Removed, slices.DeleteFunc(m.Names(now), func(name string) bool { return slices.Contains(had, name) })...)
	}
}

// list adds goods to one of a plan's lists, unless there are none.
func list(to *[]*adminapi.Goods, goods *adminapi.Goods) {
	if goods.Amount > 0 {
		*to = append(*to, goods)
	}
}
