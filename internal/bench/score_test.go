package bench

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// BenchmarkSaveWithAScore compares saves that also change one score in a full index with plain ones. They take turns
// of a second, so that each kind meets the same machine and pays for its own sweeps.
func BenchmarkSaveWithAScore(b *testing.B) {
	const highest = 1_000_000
	for _, n := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint("entries=", n), func(b *testing.B) {
			database := pgtest.Private(b).ConnectionString("postgres")
			require.NoError(b, repotest.Migrate(database))
			db := repotest.Open(b, database)
			require.NoError(b, db.Gorm(b.Context()).Exec(`INSERT INTO realm.index_entries (key_id, name, text, score)
				SELECT CAST(? AS bigint) + n, 'arena', '', random(0, CAST(? AS bigint)) FROM generate_series(0, CAST(? AS bigint)) AS n`,
				repotest.FillCharacters(b, db, n), highest, n-1).Error)
			node := servertest.Start(b, func(c *config.Config) {
				c.Persistence.ConnectionString, c.Hosts.Lease = database, never // actors do not pulse
			})
			host, send := openRounds(b, node)
			crowd := newActors(b, node, host, send, 256, 5)
			require.Eventually(b, func() (folded bool) {
				return db.Gorm(b.Context()).Raw(`SELECT NOT EXISTS (SELECT FROM realm.index_changes)`).Scan(&folded).Error == nil && folded
			}, time.Minute, 100*time.Millisecond)
			var saves, seconds [2]float64
			for b.Loop() {
				for scores := range 2 {
					start := time.Now()
					for ; time.Since(start) < time.Second; saves[scores] += float64(len(crowd)) {
						perform(b, send, crowd, func(a *actor) proto.Message {
							data := a.play(itemsPerSave)
							if scores > 0 {
								data.IndexEntries = map[string]*api.IndexEntry{"arena": {Score: new(rand.Int64N(highest))}}
							}
							return a.stamp(data)
						})
					}
					seconds[scores] += time.Since(start).Seconds()
				}
			}
			plain, scored := saves[0]/seconds[0], saves[1]/seconds[1]
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(plain, "plain/s")
			b.ReportMetric(scored, "scored/s")
			b.ReportMetric(100*scored/plain, "%kept")
		})
	}
}
