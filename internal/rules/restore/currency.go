package restore

import (
	"maps"
	"slices"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/realm"
)

const (
	noteLeft   = "it left the character"
	noteGained = "gained since the point"
	noteUndone = "minted by the restore that this undoes"
)

func (p *Plan) settleCurrencies(f Facts) {
	type payee struct {
		currency string
		key      int64
	}
	// A shortfall is what the character should have by the ledger, less what it has.
	shortfall, undoable, paid := tally[string]{}, tally[string]{}, tally[payee]{}
	var payees []payee
	for currency, amount := range f.Then.Currencies {
		shortfall.add(currency, amount)
	}
	for currency, amount := range f.Now.Currencies {
		shortfall.add(currency, -amount)
	}
	for _, move := range f.Moves {
		if move.Kind != realm.LedgerCurrency {
			continue
		}
		shortfall.add(move.Asset, f.flow(move))
		undoable.add(move.Asset, f.undoable(move))
		other := payee{move.Asset, move.SourceID}
		if other.key == f.Character {
			other.key = move.TargetID
		}
		if paid[other] == nil {
			payees = append(payees, other)
		}
		paid.add(other, -f.flow(move))
	}
	for _, to := range payees {
		list(&p.Withheld, &adminapi.Goods{Asset: to.currency, Amount: paid.get(to), Note: noteLeft, WentTo: to.key})
	}

	for _, currency := range slices.Sorted(maps.Keys(shortfall)) {
		then, now := f.Then.Currencies[currency], f.Now.Currencies[currency]
		if back := shortfall.upTo(currency, then-now); back > 0 {
			list(&p.Returned, &adminapi.Goods{Asset: currency, Amount: back})
			p.Change.Mints = append(p.Change.Mints, &api.Mint{What: &api.Mint_Money{Money: &api.Money{Currency: currency, Amount: back}}})
		}
		burnt, note := max(0, min(now, -shortfall.get(currency))), noteGained
		if !f.DropGains {
			burnt, note = undoable.upTo(currency, burnt), noteUndone
		}
		if burnt > 0 {
			list(&p.Removed, &adminapi.Goods{Asset: currency, Amount: burnt, Note: note})
			p.Change.Burns = append(p.Change.Burns, &api.Burn{What: &api.Burn_Money{Money: &api.Money{Currency: currency, Amount: burnt}}})
		}
		list(&p.Kept, &adminapi.Goods{Asset: currency, Amount: now - burnt - then, Note: noteGained})
	}
}
