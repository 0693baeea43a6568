package tests

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
	{"cursor", "../repo/realm/round_decide.go", "case age == current:", "case age == current || age == previous:", checker.AppliedTwice},
	{"base", "../internal/rules/save.go", "case save.Base < key.TransferVersion:", "case false:", checker.NeverWas},
	{"revision", "../internal/rules/condition.go", "case found == wanted:", "case true:", checker.LostUpdate},
	{"one moment", "../client/round.go", "claims[i].overdue || claims[i].goodsChanged()", "claims[i].overdue", checker.NotOneMoment},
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
			run := buildWith(t, s.file, strings.Replace(string(source), s.text, s.without, 1))
			// Whether a fault meets the gap is a matter of timing, so a run may find nothing. But every run kills the barterer at work.
			tries := 5
			if s.breach == checker.NotOneMoment {
				tries = 1
			}
			var findings checker.Findings
			for try := 0; try < tries && findings[s.breach] == nil && !t.Failed(); try++ {
				t.Run("run", func(t *testing.T) { _, findings = runWithFaults(t, run, goal{faults: 60, operations: 30_000}) })
			}
			t.Log(summary(findings))
			require.NotEmpty(t, findings[s.breach])
		})
	}
}

// buildWith builds nexus, or for a file of the client the barterer, as if a file held this source.
func buildWith(t *testing.T, file, source string) programs {
	dir := t.TempDir()
	program, replacement, overlay := filepath.Join(dir, "program"), filepath.Join(dir, "source.go"), filepath.Join(dir, "overlay.json")
	mapping, err := json.Marshal(map[string]map[string]string{"Replace": {file: replacement}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlay, mapping, 0o600))
	require.NoError(t, os.WriteFile(replacement, []byte(source), 0o600))
	run, flags := builtPrograms(), []string{"-ldflags=-s", "-overlay", overlay, "-o", program}
	var args []string
	if strings.HasPrefix(file, "../client/") {
		run.barterer, args = program, slices.Concat([]string{"test", "-c", "-vet=off"}, flags, []string{"."})
	} else {
		run.nexus, args = program, slices.Concat([]string{"build"}, flags, []string{".."})
	}
	output, err := exec.Command("go", args...).CombinedOutput()
	require.NoError(t, err, string(output))
	return run
}
