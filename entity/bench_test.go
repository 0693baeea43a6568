package entity_test

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

type Mobile struct {
	ID      int64
	Name    string
	Map     int32
	X, Y, Z float64
	Hits    int64
	Hidden  bool
	Flags   []byte
}

func (Mobile) TableName() string { return "game.mobiles" }

func (m *Mobile) clone() *Mobile {
	copied := *m
	copied.Flags = slices.Clone(m.Flags)
	return &copied
}

// BenchmarkSnapshot times snapshots from the capture until the commit is polled, on a durable server.
func BenchmarkSnapshot(b *testing.B) {
	const count = 173_000
	database := pgtest.Private(b).ConnectionString("postgres")
	require.NoError(b, migrate(database, game, social))
	store, orm := open(b, configFor(database)), repotest.Open(b, database).Gorm(b.Context())
	live, ordered := map[int64]*Mobile{}, []*Mobile{}
	for id := int64(1); id <= count; id++ {
		at := float64(id)
		live[id] = &Mobile{id, fmt.Sprint("a wandering orc ", id), int32(id % 6), at / 7, at / 13, at / 997, 100, id%9 == 0, make([]byte, 16)}
		ordered = append(ordered, live[id])
	}

	var first, firstPause, next, nextPause, plain time.Duration
	snapshot := func(world *entity.World, changed int, pause *time.Duration) time.Duration {
		began := time.Now()
		saved := save(b, world)
		require.NoError(b, saved.Err)
		require.Equal(b, changed, saved.Written)
		*pause += saved.Pause
		return time.Since(began)
	}
	for b.Loop() {
		require.NoError(b, orm.Exec(`TRUNCATE game.mobiles`).Error)
		began := time.Now()
		require.NoError(b, orm.Transaction(func(tx *gorm.DB) error {
			return tx.Clauses(clause.OnConflict{UpdateAll: true}).CreateInBatches(ordered, 1000).Error
		}))
		plain += time.Since(began)

		require.NoError(b, orm.Exec(`TRUNCATE game.mobiles`).Error)
		world, err := store.ClaimWorld(b.Context(), "bench", entity.WorldOptions{SaveInterval: time.Hour})
		require.NoError(b, err)
		_, err = entity.Track(world, tableOf[Mobile](b, store), func() iter.Seq[*Mobile] { return maps.Values(live) }, (*Mobile).clone)
		require.NoError(b, err)
		first += snapshot(world, count, &firstPause)
		for id := int64(100); id <= count; id += 100 {
			live[id].Hits++
		}
		next += snapshot(world, count/100, &nextPause)
		require.NoError(b, world.Abandon(b.Context()))
	}
	for unit, total := range map[string]time.Duration{
		"first-ms": first, "first-pause-ms": firstPause, "1%-ms": next, "1%-pause-ms": nextPause, "gorm-ms": plain,
	} {
		b.ReportMetric(total.Seconds()*1000/float64(b.N), unit)
	}
	b.ReportMetric(float64(plain)/float64(first), "gorm/first")
	b.ReportMetric(0, "ns/op")
}
