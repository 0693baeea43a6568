package output_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/output"
)

const hostile = "a\x1b[2J\r\n\t\u009b\x7f\u202e\U000e0001z"

func TestStoredTextCannotSteerATerminal(t *testing.T) {
	require.Equal(t, `a\x1b[2J\r\n\t\u009b\x7f\u202e\U000e0001z`+"\n", output.Table{{hostile}}.String())
	require.Equal(t, "Åsa 山田 👩‍🚀", output.Safe("Åsa 山田 👩‍🚀"))
}

func TestJSONIsPrintableAndLosesNothing(t *testing.T) {
	for _, value := range []any{&adminapi.Setting{Name: hostile}, map[string]string{"name": hostile}} {
		var printed strings.Builder
		require.NoError(t, output.JSON(&printed, value))
		require.Regexp(t, `^[ -~\n]+$`, printed.String())
		var read struct{ Name string }
		require.NoError(t, json.Unmarshal([]byte(printed.String()), &read))
		require.Equal(t, hostile, read.Name)
	}
}

func TestColumnsAlignByWidthOnScreen(t *testing.T) {
	require.Equal(t, "山田  1\nBob   2\n", output.Table{{"山田", "1"}, {"Bob", "2"}}.String())
}
