package realm

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// findUnusedVaults makes up an empty row for each vault that a batch loads, if it has an account but no row yet.
func (s *Store) findUnusedVaults(ctx context.Context, sender repo.Sender, batch []Work, found foundKeys) error {
	var owners []int64
	for _, work := range batch {
		if key := work.GetLoad().GetKey(); api.VaultOwner(key) != 0 && found.byID[key] == nil {
			owners = append(owners, api.VaultOwner(key))
		}
	}
	add := func(owner int64, _ *api.Refusal) {
		found.byID[api.VaultKey(owner)] = &realm.Key{ID: api.VaultKey(owner), Kind: realm.KindVault}
	}
	reads := &pgx.Batch{}
	if readBars(ctx, s.accounts, reads, owners, add) != nil {
		for _, owner := range owners { // They hold nothing, whatever the accounts database would have said.
			add(owner, nil)
		}
	}
	if reads.Len() == 0 {
		return nil
	}
	return sender.Send(reads)
}

func (l *loader) loadVaults(_ *pgx.Batch, ids []int64) {
	for _, id := range ids {
		l.snapshots[id].About = &api.Snapshot_Vault{Vault: &api.Vault{Account: api.VaultOwner(id)}}
	}
}
