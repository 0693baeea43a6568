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
	newKeys, changedKeys, endedKeys := rules.Changes(&u.Keys)
	keys.Insert(batch, newKeys)
	u.updateKeys(batch, changedKeys)
	worlds.Insert(batch, u.Worlds)

	// In this order no statement ends with two items in one slot.
	newItems, changedItems, goneItems := rules.Changes(&u.Items)
	if len(goneItems) > 0 {
		batch.Queue(`DELETE FROM realm.items WHERE id = ANY($1)`, goneItems)
	}
	items.Update(batch, changedItems)
	items.Insert(batch, newItems)

	newParcels, changedParcels, _ := rules.Changes(&u.Parcels) // the others go with their keys
	parcels.Insert(batch, newParcels)
	parcels.Update(batch, changedParcels)

	dirt := u.dirtByKey()
	writeCharacters(batch, u.Characters, dirt)
	for _, table := range entryTables {
		table.write(batch, dirt)
	}
	ledger.Insert(batch, u.Ledger)
	notices.Insert(batch, u.Notices)
	if len(endedKeys) > 0 {
		batch.Queue(`DELETE FROM realm.components WHERE key_id = ANY($1)`, endedKeys)
		batch.Queue(`DELETE FROM realm.keys WHERE id = ANY($1)`, endedKeys)
	}
	return batch
}

func (u *Unit) updateKeys(batch *pgx.Batch, changed []*realm.Key) {
	var accounts []*account.Wallet
	others := changed[:0]
	for _, key := range changed {
		if key.Kind != realm.KindAccount {
			others = append(others, key)
			continue
		}
		accounts = append(accounts, &account.Wallet{
			AccountID: key.ID, Currencies: key.Currencies, Amounts: key.Amounts, Entitlements: u.EntitlementsOf(key.ID),
		})
	}
	keys.Update(batch, others)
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
