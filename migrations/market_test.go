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

func TestAnUpgradeNotesTheMainItemOfEarlierListings(t *testing.T) {
	t.Parallel()
	db := repotest.Open(t, pgtest.Empty(t)).Gorm(t.Context())
	older := migrations.BuiltIn()
	realm := &older[slices.IndexFunc(older, func(s migrations.Schema) bool { return s.Name == "realm" })]
	realm.Migrations = slices.DeleteFunc(slices.Clone(realm.Migrations), func(m *gormigrate.Migration) bool { return m.ID >= "0016" })
	_, err := apply(db, older)
	require.NoError(t, err)
	require.NoError(t, db.Exec(`DO $$ BEGIN
		INSERT INTO realm.keys SELECT 10000000000 + n, 0, 0, 0, 0, 0, NULL, 0, NULL, 0, 'parcel' FROM generate_series(1, 2) AS n;
		INSERT INTO realm.parcels SELECT id, 'SENT', 1, 0, '', '', 'gold', 5, now(), now() FROM realm.keys;
		INSERT INTO realm.items (id, holder_id, parent_id, count, durability, definition)
		VALUES (10000000003, 10000000001, 10000000004, 1, 0, 'gem'), (10000000004, 10000000001, 0, 2, 0, 'bag'), (10000000005, 10000000001, 0, 3, 0, 'ore');
	END $$`).Error)

	_, err = apply(db, migrations.BuiltIn())
	require.NoError(t, err)
	var noted []string
	require.NoError(t, db.Raw(`SELECT count || definition FROM realm.parcels ORDER BY id`).Scan(&noted).Error)
	require.Equal(t, []string{"2bag", "0"}, noted)
}
