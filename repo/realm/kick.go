package realm

import (
	"github.com/nexus/nexus/models"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
)

// A Kick asks a character's host to log it out.
type Kick struct {
	Character int64
	Reason    string
}

// KickAll leaves a notice for each character's host, unless one is waiting there already.
// It locks no key, so a stuck one holds nothing up: a notice names its claim, and a late one is harmless.
func KickAll(tx repo.Tx, kicks []Kick) error {
	ids, reasons := make(models.Array[int64], len(kicks)), make(models.Array[string], len(kicks))
	for i, kick := range kicks {
		ids[i], reasons[i] = kick.Character, kick.Reason
	}
	return tx.Exec(`
		INSERT INTO realm.notices (host_id, kind, key_id, epoch, reason, parcel_id)
		SELECT k.host_id, @kind, k.id, k.epoch, u.reason, 0
		FROM unnest(CAST(@ids AS bigint[]), CAST(@reasons AS text[])) AS u (id, reason) JOIN realm.keys k USING (id)
		WHERE k.host_id <> 0 AND NOT EXISTS (SELECT FROM realm.notices n
			WHERE n.host_id = k.host_id AND n.key_id = k.id AND n.epoch = k.epoch AND n.kind = @kind)`,
		map[string]any{"ids": ids, "reasons": reasons, "kind": api.NoticeKind_KICKED.String()}).Error
}
