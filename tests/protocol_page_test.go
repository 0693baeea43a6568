package tests

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

func TestProtocolPageListsEveryRefusalCode(t *testing.T) {
	page, err := os.ReadFile("../docs/protocol.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(page), "\n## Refusals")
	listed := []string{api.Code_CODE_UNSPECIFIED.String()}
	for _, row := range regexp.MustCompile("(?m)^\\| `([A-Z_]+)` \\|").FindAllStringSubmatch(section, -1) {
		listed = append(listed, row[1])
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(api.Code_value)), listed)
}
