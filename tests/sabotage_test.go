package tests

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/tests/checker"
)

var sabotage = flag.Bool("faults.sabotage", false, "run the fault harness on builds that each lack one safeguard")

// A safeguard is taken out by replacing one piece of source for one build.
type safeguard struct {
	name, file, text, without string
	breach                    checker.Breach
}

var safeguards = []safeguard{
	{"fencing", "../internal/rules/claim.go", "key == nil || key.HostID != host || key.Epoch != epoch", "key == nil", checker.Lost},
	{"receipts", "../repo/realm/work.go", "return w.operation.UUID != uuid.Nil", "return w.operation.UUID == uuid.Max", checker.AppliedTwice},
	{"base", "../internal/rules/save.go", "case save.Base < key.TransferVersion:", "case false:", checker.NeverWas},
}

func TestCheckerCatchesEachSafeguardTakenOut(t *testing.T) {
	for _, s := range safeguards {
		t.Run(s.name, func(t *testing.T) {
			source, err := os.ReadFile(s.file)
			require.NoError(t, err)
			require.Equal(t, 1, strings.Count(string(source), s.text), "the safeguard has moved: update this test")
			if !*sabotage {
				t.Skip("add -faults.sabotage")
			}
			program := buildWith(t, s.file, strings.Replace(string(source), s.text, s.without, 1))
			// Whether a fault meets the gap is a matter of timing, so a run may find nothing.
			var findings checker.Findings
			for try := 0; try < 5 && findings[s.breach] == nil && !t.Failed(); try++ {
				t.Run("run", func(t *testing.T) { _, findings = runWithFaults(t, program, goal{faults: 60, operations: 30_000}) })
			}
			t.Log(summary(findings))
			require.NotEmpty(t, findings[s.breach])
		})
	}
}

// buildWith builds nexus as if a file held this source.
func buildWith(t *testing.T, file, source string) (program string) {
	dir := t.TempDir()
	program, replacement, overlay := filepath.Join(dir, "nexus"), filepath.Join(dir, "source.go"), filepath.Join(dir, "overlay.json")
	mapping, err := json.Marshal(map[string]map[string]string{"Replace": {file: replacement}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlay, mapping, 0o600))
	require.NoError(t, os.WriteFile(replacement, []byte(source), 0o600))
	output, err := exec.Command("go", "build", "-ldflags=-s", "-overlay", overlay, "-o", program, "..").CombinedOutput()
	require.NoError(t, err, string(output))
	return program
}
