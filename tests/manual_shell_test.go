package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/repotest"
)

func TestManualCommandsWorkAsShown(t *testing.T) { followManual(t, "sh run") }

func TestManualCallsByCurlWorkAsShown(t *testing.T) {
	installed(t, "curl")
	installed(t, "jq")
	followManual(t, "sh curl")
}

// installed returns a program's path. Without it the test is skipped, except in CI.
func installed(t *testing.T, name string) string {
	program, err := exec.LookPath(name)
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/" + name)
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(name + " is not installed")
	}
	require.NoError(t, err)
	return program
}

// followManual follows each page that has blocks of commands with this mark.
func followManual(t *testing.T, mark string) {
	t.Parallel()
	pages := slices.DeleteFunc(manual(t), func(p page) bool {
		return !slices.ContainsFunc(p.blocks, func(b block) bool { return b.mark == mark })
	})
	require.NotEmpty(t, pages)
	for _, p := range pages {
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			t.Parallel()
			p.follow(t, mark, func(_ *testing.T, node string) string { return node })
		})
	}
}

// follow does as a reader would, in an empty folder. A node on a new database stands in for `nexus dev`, which is slower to start.
// route gives the address at which the reader reaches it.
func (p page) follow(t *testing.T, mark string, route func(t *testing.T, node string) string) {
	database, home := repotest.Migrated(t), t.TempDir()
	e := onDatabase(database)
	dev, reader := e.serve(t), e.command(t)
	writeFile(t, filepath.Join(home, "dev", "api-key"), masterKey(t, database))
	here := strings.NewReplacer("127.0.0.1:7450", route(t, dev.addr), "~/.nexus", home, "~/nexus", checkout(t))

	var script, shown string
	for i, b := range p.blocks {
		_, file, _ := strings.Cut(b.mark, " ")
		switch {
		case b.mark == mark:
			script += here.Replace(b.code)
		case b.mark == "text output" && i > 0 && p.blocks[i-1].mark == mark:
			shown += strings.ReplaceAll(regexp.QuoteMeta(b.code), `\.\.\.`, `.*`)
		case filepath.Ext(file) != "":
			writeFile(t, filepath.Join(reader.Dir, file), here.Replace(b.code))
		}
	}
	cmd := shell(reader.Dir, script)
	cmd.Env = append(reader.Env, "PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Regexp(t, "(?m)^"+strings.ReplaceAll(shown, "\n", `\n(?:.*\n)*`), string(output), "the lines shown are printed, in order")
}

func shell(folder, script string, variables ...string) *exec.Cmd {
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), variables...)
	return cmd
}

func checkout(t *testing.T) string {
	folder, err := filepath.Abs("..")
	require.NoError(t, err)
	return folder
}

func writeFile(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}
