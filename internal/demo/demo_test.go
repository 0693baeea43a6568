package demo

import (
	"context"
	"encoding/json"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/recovery"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// A watcher reads the demo's log, and ends it once everything has happened.
type watcher struct {
	t         *testing.T
	satisfied context.CancelFunc
}

func (w watcher) Write(line []byte) (int, error) {
	var totals struct{ Logins, Saves, Trades, Mailed, Collected, Logouts int }
	err := json.Unmarshal(line, &totals)
	assert.NotContains(w.t, string(line), "was refused")
	if totals.Logins > 2*population && min(totals.Saves, totals.Trades, totals.Mailed, totals.Collected, totals.Logouts) > 0 {
		w.satisfied()
	}
	return len(line), err
}

func TestPlayersDoEverythingWithoutARefusalAndComeBackAfterARestart(t *testing.T) {
	node := servertest.Start(t, func(c *config.Config) { c.Hosts.Lease = time.Second }) // so that pulses bring news of parcels
	for range 2 {
		ctx, cancel := context.WithTimeout(t.Context(), clienttest.Patience)
		log := slog.New(slog.NewJSONHandler(watcher{t, cancel}, &slog.HandlerOptions{Level: slog.LevelDebug}))
		require.NoError(t, run(ctx, node.Addr, node.Key, log, pace{time.Millisecond, 20 * time.Millisecond, 100 * time.Millisecond}))
		require.ErrorIs(t, ctx.Err(), context.Canceled, "the totals never showed all that players do")

		var characters, claimed int64
		require.NoError(t, node.DB.Gorm(t.Context()).Model(&realm.Character{}).Where("NOT bystander(id)").Count(&characters).Error)
		require.NoError(t, node.DB.Gorm(t.Context()).Model(&realm.Key{}).Where("host_id <> 0").Count(&claimed).Error)
		require.LessOrEqual(t, characters, int64(population))
		require.Zero(t, claimed)
	}
	faults, err := recovery.Verify(t.Context(), node.DB)
	require.NoError(t, err)
	require.Empty(t, faults)
}
