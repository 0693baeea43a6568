package bench

import (
	"encoding/json"
	"log/slog"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func small() Options {
	return Options{
		Persistence: config.Default().Persistence, Workloads: Workloads, Characters: 20, Items: 2, Hosts: 2,
		Phase: 30 * time.Millisecond, Online: 200 * time.Millisecond, SaveInterval: 20 * time.Millisecond,
		Log: slog.New(slog.DiscardHandler),
	}
}

func TestEveryWorkloadRunsAgainstASeparateServer(t *testing.T) {
	options := small()
	options.Executable = filepath.Join(t.TempDir(), "nexus.exe")
	built, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s", "-o", options.Executable, "../..").CombinedOutput()
	require.NoError(t, err, "%s", built)
	options.Persistence.ConnectionString = pgtest.Empty(t)

	report, err := Run(t.Context(), options)
	require.NoError(t, err)
	require.Equal(t, options.Characters+1, report.Verified)

	text, err := json.Marshal(report)
	require.NoError(t, err)
	var figures struct{ Save, Load, Trade, Bank, Handoff, Online, Login map[string]float64 }
	require.NoError(t, json.Unmarshal(text, &figures))
	for _, rate := range []map[string]float64{figures.Save, figures.Load, figures.Trade, figures.Bank} {
		require.Positive(t, rate["per_second"])
		require.Positive(t, rate["lone_p50_ms"])
	}
	require.Positive(t, figures.Online["p99_ms"])
	require.Positive(t, figures.Handoff["p99_ms"])
	require.Positive(t, figures.Login["p99_ms"])
}

func TestTheCheckNoticesAMissingWrite(t *testing.T) {
	node := servertest.Start(t)
	g, err := newGame(t.Context(), small(), node.Addr, node.Key)
	require.NoError(t, err)
	defer g.crash()
	accounts, err := register(t.Context(), node.DB, g.Characters)
	require.NoError(t, err)
	_, err = g.play(t.Context(), accounts)
	require.NoError(t, err)

	for _, damage := range []string{
		`UPDATE realm.items SET durability = durability + ? WHERE id = (SELECT max(id) FROM realm.items)`,
		`UPDATE realm.items SET holder_id = holder_id + ? WHERE id = (SELECT max(id) FROM realm.items)`,
		`UPDATE realm.keys SET amounts[1] = amounts[1] + ? WHERE kind = 'guild'`,
	} {
		require.NoError(t, node.DB.Gorm(t.Context()).Exec(damage, 1).Error)
		_, err = verify(t.Context(), node.Config.Persistence.ConnectionString, g.holders())
		require.ErrorContains(t, err, "a confirmed write is missing", damage)

		require.NoError(t, node.DB.Gorm(t.Context()).Exec(damage, -1).Error)
		_, err = verify(t.Context(), node.Config.Persistence.ConnectionString, g.holders())
		require.NoError(t, err)
	}
}

func TestAnUnknownWorkloadIsNamed(t *testing.T) {
	options := small()
	options.Workloads = []string{"save", "tarde"}
	_, err := Run(t.Context(), options)
	require.ErrorContains(t, err, `"tarde"`)
}
