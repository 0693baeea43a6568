package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

// buildCustomGame builds the example's own Go module, and returns the folder of its programs.
// It resolves a copy of go.mod, so that a new dependency of nexus does not break the test.
func buildCustomGame(t *testing.T) string {
	const source = "../examples/customgame"
	folder := t.TempDir()
	for name, from := range map[string]string{"go.mod": source, "go.sum": ".."} {
		text, err := os.ReadFile(filepath.Join(from, name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), text, 0o600))
	}
	build := exec.Command("go", "build", "-ldflags=-s", "-mod=mod", "-modfile", filepath.Join(folder, "go.mod"), "-o", folder, "./...")
	build.Dir = source
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return folder
}

func TestAGameInItsOwnGoModuleMigratesPlaysRestartsAndFindsEverything(t *testing.T) {
	t.Parallel()
	programs, database := buildCustomGame(t), pgtest.Empty(t)
	e := onDatabase(database)
	command := func(program string, args ...string) *exec.Cmd {
		cmd := e.command(t, args...)
		cmd.Path = filepath.Join(programs, program)
		return cmd
	}
	run := func(program string, args ...string) string {
		output, err := command(program, args...).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	refusesToServe := func(advice string) {
		output, err := command("customgame", "serve").CombinedOutput()
		assert.Error(t, err)
		assert.Contains(t, string(output), advice)
		assert.NotContains(t, string(output), "serving")
	}

	require.NoError(t, repotest.Migrate(database))
	refusesToServe("0001_creatures of schema wilds is pending")
	assert.Regexp(t, `(?s)^account: up to date\n.*\nwilds: applied 0001_creatures\n$`, run("customgame", "migrate"))
	e = append(e, "NEXUS_API_KEY="+strings.TrimSpace(run("customgame", "key", "create", "ranger")))

	game := start(t, command("customgame", "serve"))
	assert.Contains(t, run("ranger", "-nexus", game.await(`msg=serving address=(\S+)`), "wolf"), `patrol 1 has on record ["wolf"]`)
	game.await(`a mayfly became fossil 1`)
	require.NoError(t, game.stop(syscall.SIGTERM), game.text())
	left := game.await(`(?s)leaving: (\[{1 wolf [1-9]\d+ \[\d+ \d+ \d+\]} {2 elk [^}]+}\]).*the wilds are still`)

	game = start(t, command("customgame", "serve"))
	assert.Equal(t, left, game.await(`fossils: 1\n(?s:.*)found: (.*)\n`))
	assert.Contains(t, run("ranger", "-nexus", game.await(`msg=serving address=(\S+)`), "elk"), `patrol 2 has on record ["wolf" "elk"]`)
	require.NoError(t, game.stop(syscall.SIGTERM), game.text())

	require.NoError(t, repotest.Open(t, database).Gorm(t.Context()).Exec(`ALTER TABLE wilds.creatures DROP age`).Error)
	refusesToServe("wilds.creatures.age is in the model but not in the table")

	e, _ = devHome(t)
	dev := start(t, command("customgame", "dev", "--listen", "127.0.0.1:0"))
	dev.await(`nexus is ready`)
	dev.await(`a mayfly became fossil 1`)
	require.NoError(t, dev.stop(syscall.SIGTERM), dev.text())
	dev.await(`the wilds are still`)
}
