package repotest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/repo"
)

// FillCharacters adds n offline characters that own nothing, with keys from firstKey to firstKey+n-1.
// Each is named "Hero" and its key, such as Hero10000000000. Its account has the number of its key, and no row.
// It leaves the tables without statistics.
func FillCharacters(t testing.TB, db *repo.DB, n int) (firstKey int64) {
	t.Helper()
	sql := db.Gorm(t.Context())
	require.NoError(t, sql.Raw(`UPDATE realm.counters SET value = value + ? WHERE name = 'next_id' RETURNING OLD.value`, n).Scan(&firstKey).Error)
	require.NoError(t, sql.Exec(`
		WITH keys AS (
			INSERT INTO realm.keys (id, account_id, host_id, epoch, version, transfer_version, reserved_for, item_count, kind)
			SELECT id, id, 0, 0, 0, 0, 0, 0, 'character' FROM generate_series(CAST(? AS bigint), CAST(? AS bigint)) AS id RETURNING id)
		INSERT INTO realm.characters (id, account_id, slot, name, created_at, level, xp, zone, x, y, z, facing, species, humanoid, faction,
			hardcore, primary_class, secondary_class, secondary_level, secondary_future_levels, waypoint_zone, map_marker_zone, background, background_note)
		SELECT id, id, 0, 'Hero' || id, now(), 1 + id % 60, 0, 'meadow', 0, 0, 0, 0, '', false, '', false, 'ranger', '', 0, 0, '', '', '', ''
		FROM keys`, firstKey, firstKey+int64(n)-1).Error)
	return firstKey
}
