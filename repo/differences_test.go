package repo_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/nexus/nexus/models"
)

type mount struct {
	ID        int64
	Name      string
	Code      string `gorm:"size:8"`
	Speed     float64
	Stamina   uint32
	Tricks    models.Array[string] `gorm:"type:text[]"`
	TamedAt   *time.Time
	DeletedAt gorm.DeletedAt
	Mood      string `gorm:"-"`
}

func (mount) TableName() string { return "public.mounts" }

func TestAMatchingTableHasNoDifferences(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	exec(t, db, `CREATE TABLE mounts (id bigserial PRIMARY KEY, name text NOT NULL, code varchar(8) NOT NULL,
		speed decimal NOT NULL, stamina int8 NOT NULL, tricks text[], tamed_at timestamptz, deleted_at timestamptz)`)
	differences, err := db.Differences(t.Context(), mount{})
	require.NoError(t, err)
	require.Empty(t, differences)
}

func TestEveryDifferenceIsReported(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	differences, err := db.Differences(t.Context(), mount{})
	require.NoError(t, err)
	require.Equal(t, "[public.mounts does not exist]", fmt.Sprint(differences))

	exec(t, db, `CREATE TABLE mounts (id bigint NOT NULL, name text PRIMARY KEY, speed real NOT NULL, stamina integer,
		tricks bigint[], tamed_at timestamptz NOT NULL, deleted_at timestamptz, colour text)`)
	differences, err = db.Differences(t.Context(), mount{})
	require.NoError(t, err)
	var lines []string
	for _, difference := range differences {
		lines = append(lines, difference.String())
	}
	require.Equal(t, []string{
		"public.mounts.code is in the model but not in the table",
		"public.mounts.id is in the model's primary key but not in the table's",
		"public.mounts.id has no default, but the model expects the database to number it",
		"public.mounts.name is in the table's primary key but not in the model's",
		"public.mounts.speed is real, but the model needs double precision or numeric",
		"public.mounts.stamina is integer, but the model needs bigint",
		"public.mounts.stamina allows NULL, which the model cannot hold",
		"public.mounts.tricks is bigint[], but the model needs text[]",
		"public.mounts.tamed_at is NOT NULL, but the model may write NULL",
		"public.mounts.colour is in the table but not in the model",
	}, lines)
}
