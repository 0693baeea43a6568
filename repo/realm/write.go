package realm

import (
	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/internal/bulk"
)

var (
	worlds  = bulk.Of[realm.World]()
	ledger  = bulk.Of[realm.LedgerEntry]()
	notices = bulk.Of[realm.Notice]()
)

// writes returns the statements that store what the rules have changed.
func (s *source) writes(w *rules.Workspace) *pgx.Batch {
	batch := &pgx.Batch{}
	keyChanges := rules.ChangesOf(&w.Keys)
	keys.Insert(batch, keyChanges.Added)
	s.updateKeys(batch, w, keyChanges)
	worlds.Insert(batch, w.Worlds)
	orders.Insert(batch, rules.ChangesOf(&w.Orders).Added)

	// In this order no statement ends with two items in one slot.
	itemChanges := rules.ChangesOf(&w.Items)
	items.Delete(batch, itemChanges.Deleted)
	s.items.Update(batch, itemChanges.Before, itemChanges.After)
	items.Insert(batch, itemChanges.Added)

	writeChanges(batch, parcels, &w.Parcels)
	writeGuildsAndPlots(batch, &w.Facts)
	partChanges := partChangesByKey(w)
	writeCharacters(batch, rules.ChangesOf(&w.Characters), partChanges)
	for _, table := range mapTables {
		table.write(batch, partChanges)
	}
	writeIndexes(batch, w)
	ledger.Insert(batch, w.Ledger)
	writePuts(batch, w.Puts)
	notices.Insert(batch, w.Notices)
	writeMessages(batch, w)
	lapsedClaims.Insert(batch, w.Lapsed)
	if len(keyChanges.Deleted) > 0 {
		ids := make([]int64, len(keyChanges.Deleted))
		for i, key := range keyChanges.Deleted {
			ids[i] = key.ID
		}
		batch.Queue(`DELETE FROM realm.components WHERE key_id = ANY($1)`, ids) // the other tables' rows go with their keys
		keys.Delete(batch, keyChanges.Deleted)
	}
	return batch
}

// writePuts also drops the characters' records that are older than any point, which no restore can need.
func writePuts(batch *pgx.Batch, puts []rules.KeyComponent) {
	if len(puts) == 0 {
		return
	}
	ids, names := make([]int64, len(puts)), make([]string, len(puts))
	for i, put := range puts {
		ids[i], names[i] = put.Key, put.Name
	}
	batch.Queue(`DELETE FROM realm.component_puts AS p WHERE key_id = ANY($1) AND at < now() - interval '1 day'
		AND NOT EXISTS (SELECT FROM realm.points WHERE character_id = p.key_id AND at <= p.at)`, ids)
	batch.Queue(`INSERT INTO realm.component_puts SELECT id, name, clock_timestamp() FROM (SELECT DISTINCT * FROM unnest($1::bigint[], $2::text[])) AS u (id, name)
		ON CONFLICT (key_id, name) DO UPDATE SET at = excluded.at`, ids, names)
}

// writeChanges deletes first and inserts last, so that a name which one row gives up is free for another.
func writeChanges[M any](batch *pgx.Batch, table *bulk.Table[M], view *rules.View[int64, *M]) {
	changes := rules.ChangesOf(view)
	table.Delete(batch, changes.Deleted)
	table.Update(batch, changes.After)
	table.Insert(batch, changes.Added)
}

func (s *source) updateKeys(batch *pgx.Batch, w *rules.Workspace, changes rules.Changes[realm.Key]) {
	var accounts []*account.Wallet
	before, after := changes.Before[:0], changes.After[:0]
	for i, key := range changes.After {
		if key.Kind != realm.KindAccount {
			before, after = append(before, changes.Before[i]), append(after, key)
			continue
		}
		accounts = append(accounts, &account.Wallet{
			AccountID: key.ID, Currencies: key.Currencies, Amounts: key.Amounts, Entitlements: w.EntitlementsOf(key.ID),
		})
	}
	s.keys.Update(batch, before, after)
	wallets.Update(batch, accounts)
}

// partChangesByKey folds the changes of each key that still exists into one, since a statement can write a row only once.
func partChangesByKey(w *rules.Workspace) []rules.PartChange {
	folded := make([]rules.PartChange, 0, len(w.PartChanges))
	index := make(map[int64]int, len(w.PartChanges))
	for _, change := range w.PartChanges {
		if i, again := index[change.Key]; again {
			folded[i].Data, folded[i].Removed = api.Overlay(folded[i].Data, folded[i].Removed, change.Data, change.Removed)
		} else if w.Key(change.Key) != nil {
			index[change.Key], folded = len(folded), append(folded, change)
		}
	}
	return folded
}
