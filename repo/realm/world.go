package realm

import (
	"context"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/repo"
)

// ClaimWorld claims a world's key without loading it, for a game that keeps the world in its own tables.
// If taken is true, err says that another host has the key, and a later attempt may succeed.
func (s *Store) ClaimWorld(ctx context.Context, host int64, name string) (epoch int64, taken bool, err error) {
	err = s.db.Transact(ctx, func(tx repo.Tx) error {
		return s.Within(tx, func(w *rules.Workspace) error {
			var refusal *api.Refusal
			epoch, refusal = w.Claim(&api.ClaimRequest{Host: host, World: name})
			return refusal.Err()
		})
	})
	code := api.RefusalOf(err).GetCode()
	// When two hosts both create the key, the second fails on the first one's row.
	return epoch, code == api.Code_CLAIMED || code == api.Code_RESERVED || repo.CodeOf(err) == repo.Duplicate, err
}

// SaveWorld makes tx a save of a world's key: it locks the key, checks the claim and raises the version.
// It reports whether an earlier attempt has already committed that version.
func (s *Store) SaveWorld(tx repo.Tx, save *api.SaveRequest) (committed bool, err error) {
	err = s.Within(tx, func(w *rules.Workspace) error {
		key := w.Key(save.Key)
		committed = key != nil && key.Version >= save.Version
		return w.Save(save).Err()
	})
	return committed, err
}
