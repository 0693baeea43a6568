package tests

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestImportsFollowTheLayout(t *testing.T) {
	t.Parallel()
	const module = "github.com/nexus/nexus/"
	// What the packages on the left may not reach, directly or not. Test helpers are exempt.
	forbidden := map[string]string{
		`^api$`:             `^nexus/|gorm|pgx`,
		`^client$`:          `^nexus/(?:[^a]|a[^p]|api/)|gorm|pgx`,
		`^config$`:          `^nexus/`,
		`^models/`:          `^nexus/(?:[^m]|m[^o])`,
		`^migrations$`:      `^nexus/`,
		`^writebehind$`:     `^nexus/|gorm|pgx|database/sql|protobuf`,
		`^repo`:             `^nexus/(writebehind|client|cmd|internal/(server|admin))`,
		`^internal/rules`:   `^nexus/repo`,
		`^internal/`:        `^nexus/cmd`,
		`^internal/server$`: `^nexus/client`,
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "../...").Output()
	require.NoError(t, err)
	checked := map[string]bool{}
	for line := range strings.Lines(strings.ReplaceAll(string(listing), module, "nexus/")) {
		fields := strings.Fields(line)
		name := strings.TrimPrefix(fields[0], "nexus/")
		for packages, pattern := range forbidden {
			if !regexp.MustCompile(packages).MatchString(name) || strings.HasSuffix(name, "test") {
				continue
			}
			checked[packages] = true
			banned := regexp.MustCompile(pattern)
			for _, dependency := range fields[1:] {
				assert.False(t, banned.MatchString(dependency), "%s depends on %s", name, dependency)
			}
		}
	}
	assert.Len(t, checked, len(forbidden), "each rule must meet a package")
}

func TestQueriesStayUnderRepo(t *testing.T) {
	t.Parallel()
	// A GORM session can be reached with no import, through a transaction or a pool. It may only be handed to migrations.
	usesGorm := regexp.MustCompile(`"gorm\.io/.*|\btx\.[A-Z].*|\.Gorm\(\w+\)\..*`)
	checked := 0
	for _, root := range []string{"../internal", "../cmd"} {
		require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name() == "testkit" || entry.Name() == "bench": // they fill scratch databases
				return fs.SkipDir
			case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
				return nil
			}
			source, err := os.ReadFile(path)
			assert.Empty(t, usesGorm.FindAllString(string(source), -1), path)
			checked++
			return err
		}))
	}
	assert.NotZero(t, checked)
}
