package tests

import (
	"os/exec"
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
