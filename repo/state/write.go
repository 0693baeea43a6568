package state

import (
	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/bulk"
	"github.com/nexus/nexus/repo/state/rules"
)

var (
	worlds  = bulk.Of[realm.World]()
	ledger  = bulk.Of[realm.LedgerEntry]()
	notices = bulk.Of[realm.Notice]()
)

// writes returns the statements that store what the rules have changed.
func (u *Unit) writes() *pgx.Batch {
	batch := &pgx.Batch{}
	keyChanges := rules.ChangesOf(&u.Keys)
	keys.Insert(batch, keyChanges.Added)
	u.updateKeys(batch, keyChanges.Before, keyChanges.After)
	worlds.Insert(batch, u.Worlds)

	// In this order no statement ends with two items in one slot.
	itemChanges := rules.ChangesOf(&u.Items)
	if len(itemChanges.Deleted) > 0 {
		batch.Queue(`DELETE FROM realm.items WHERE id = ANY($1)`, itemChanges.Deleted)
	}
	u.source.items.Update(batch, itemChanges.Before, itemChanges.After)
	items.Insert(batch, itemChanges.Added)

	parcelChanges := rules.ChangesOf(&u.Parcels) // deleted ones go with their keys
	parcels.Insert(batch, parcelChanges.Added)
	parcels.Update(batch, parcelChanges.After)

	dirt := u.dirtByKey()
	writeCharacters(batch, u.Characters, dirt)
	for _, table := range entryTables {
		table.write(batch, dirt)
	}
	ledger.Insert(batch, u.Ledger)
	notices.Insert(batch, u.Notices)
	if len(keyChanges.Deleted) > 0 {
		batch.Queue(`DELETE FROM realm.components WHERE key_id = ANY($1)`, keyChanges.Deleted)
		batch.Queue(`DELETE FROM realm.keys WHERE id = ANY($1)`, keyChanges.Deleted)
	}
	return batch
}

func (u *Unit) updateKeys(batch *pgx.Batch, before, after []*realm.Key) {
	var accounts []*account.Wallet
	others := 0
	for i, key := range after {
		if key.Kind != realm.KindAccount {
			before[others], after[others] = before[i], key
			others++
			continue
		}
		accounts = append(accounts, &account.Wallet{
			AccountID: key.ID, Currencies: key.Currencies, Amounts: key.Amounts, Entitlements: u.EntitlementsOf(key.ID),
		})
	}
	u.source.keys.Update(batch, before[:others], after[:others])
	wallets.Update(batch, accounts)
}

// dirtByKey folds the dirt of each key that still exists into one change, since a statement can write a row only once.
func (u *Unit) dirtByKey() []rules.Dirt {
	folded := make([]rules.Dirt, 0, len(u.Dirt))
	index := make(map[int64]int, len(u.Dirt))
	for _, dirt := range u.Dirt {
		if i, again := index[dirt.Key]; again {
			folded[i].Data, folded[i].Removed = api.Overlay(folded[i].Data, folded[i].Removed, dirt.Data, dirt.Removed)
		} else if u.Key(dirt.Key) != nil {
			index[dirt.Key], folded = len(folded), append(folded, dirt)
		}
	}
	return folded
}
