package config

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestManualGivesEveryKeyWithItsDefaultAndBounds(t *testing.T) {
	page, err := os.ReadFile("../docs/configuration.md")
	require.NoError(t, err)
	rows := regexp.MustCompile("(?m)^\\| `([a-z_.]+)` \\|(.*?)\\|(.*?)\\|").FindAllStringSubmatch(string(page), -1)

	var documented Config
	settings := documented.settings()
	require.Len(t, rows, len(settings))
	for i, setting := range settings {
		key, byDefault, allowed := rows[i][1], strings.Trim(rows[i][2], " `"), strings.TrimSpace(rows[i][3])
		require.Equal(t, setting.key, key)
		if allowed != "" {
			assert.Regexp(t, " "+allowed+"(0s)?$", setting.set("-1s"), "the refusal of a bad %s gives its bounds", key)
		}
		require.NoError(t, setting.set(byDefault), key)
	}
	assert.Equal(t, Default(), documented)
}
