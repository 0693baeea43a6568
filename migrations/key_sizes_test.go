package migrations_test

import (
	"slices"
	"testing"

	"github.com/go-gormigrate/gormigrate/v2"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/migrations"
	models "github.com/nexus/nexus/models/realm"
)

func TestAnUpgradeCountsTheDataThatEachKeyHolds(t *testing.T) {
	t.Parallel()
	db := repotest.Open(t, pgtest.Empty(t)).Gorm(t.Context())
	older := migrations.BuiltIn()
	realm := &older[slices.IndexFunc(older, func(s migrations.Schema) bool { return s.Name == "realm" })]
	realm.Migrations = slices.DeleteFunc(slices.Clone(realm.Migrations), func(m *gormigrate.Migration) bool { return m.ID >= "0007" })
	_, err := apply(db, older)
	require.NoError(t, err)
	for id := range int64(3) {
		require.NoError(t, db.Omit("DataBytes", "OnlineAt", "ForEdit").Create(&models.Key{ID: id + 1, AccountID: 9, Kind: models.KindCharacter}).Error)
	}
	entry := models.Entry{KeyID: 1, Name: "a"}
	for _, row := range []any{
		&models.Item{ID: 4, HolderID: 1, Count: 1, Definition: "sword", Properties: make([]byte, 1)},
		&models.Item{ID: 5, HolderID: 2, Count: 1, Definition: "sword", Properties: make([]byte, 7)},
		&models.Item{ID: 6, HolderID: 3, Count: 1, Definition: "sword"},
		&models.Component{Entry: entry, Data: make([]byte, 20)},
		&models.Pet{Entry: entry, Data: make([]byte, 300)},
		&models.Unlock{Entry: entry, Bits: make([]byte, 4000)},
	} {
		require.NoError(t, db.Create(row).Error)
	}

	_, err = apply(db, migrations.BuiltIn())
	require.NoError(t, err)
	var sizes []int64
	require.NoError(t, db.Raw(`SELECT data_bytes FROM realm.keys ORDER BY id`).Scan(&sizes).Error)
	require.Equal(t, []int64{4321, 7, 0}, sizes)
}
