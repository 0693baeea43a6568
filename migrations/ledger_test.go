package migrations_test

import (
	"slices"
	"testing"

	"github.com/go-gormigrate/gormigrate/v2"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/migrations"
)

func TestAnUpgradeMarksTheLedgerEntriesOfEarlierRestores(t *testing.T) {
	t.Parallel()
	db := repotest.Open(t, pgtest.Empty(t)).Gorm(t.Context())
	older := migrations.BuiltIn()
	realm := &older[slices.IndexFunc(older, func(s migrations.Schema) bool { return s.Name == "realm" })]
	realm.Migrations = slices.DeleteFunc(slices.Clone(realm.Migrations), func(m *gormigrate.Migration) bool { return m.ID >= "0010" })
	_, err := apply(db, older)
	require.NoError(t, err)
	require.NoError(t, db.Exec(`INSERT INTO realm.ledger (at, operation, source_id, target_id, amount, kind, asset, reason)
		SELECT now(), uuidv7(), 0, 1, 5, 'currency', 'gold', reason
		FROM unnest(ARRAY['quest', 'restore to point 4: ticket 7', '', 'no restore to point 4']) AS reason`).Error)

	_, err = apply(db, migrations.BuiltIn())
	require.NoError(t, err)
	require.ErrorContains(t, db.Exec(`UPDATE realm.ledger SET by_restore = false, reason = ''`).Error, "append-only")
	require.NoError(t, db.Exec(`UPDATE realm.ledger SET reason = ''`).Error, "as an erasure does")
	var marks []bool
	require.NoError(t, db.Raw(`SELECT by_restore FROM realm.ledger ORDER BY id`).Scan(&marks).Error)
	require.Equal(t, []bool{false, true, false, false}, marks)
}
