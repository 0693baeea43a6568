package definitions_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/definitions"
)

func addSamples(f *testing.F, pattern string) {
	paths, err := filepath.Glob(pattern)
	require.NoError(f, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(text))
	}
}

func FuzzAcceptedDefinitionsCanBeStoredAndReadBackUnchanged(f *testing.F) {
	addSamples(f, "testdata/*/items.*")
	f.Add("id;a;b.1;c[X];d:any\n1;1.200,5;20.11.2026;\"{\"\"k\"\": 1e3}\";007")
	f.Add("- &x {id: a, b: [0x1, .5, ~, 2026-01-01]}\n- {<<: *x, id: \"\\u00e9\"}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"items.csv", "items.json", "items.yaml"} {
			set, err := read(name, text)
			if err != nil {
				require.ErrorAs(t, err, new(definitions.Faults))
				continue
			}
			for _, definition := range set.Definitions {
				require.Nil(t, api.CheckLabel("id", definition.ID), name)
				require.Nil(t, api.CheckText("body", definition.Body, definitions.MaxDefinitionSize), name)
				require.True(t, json.Valid([]byte(definition.Body)), "%s: %s", name, definition.Body)
				require.Equal(t, definition.Body, bodies(t, "items.json", "["+definition.Body+"]"), name)
			}
		}
	})
}

func FuzzAcceptedTemplatesAllCompile(f *testing.F) {
	addSamples(f, "testdata/*/templates.*")
	f.Add("id,items.1,state.progress.level\na,a,1.5")
	f.Add("- &x {id: a, items: [{<<: {count: 0x1}}]}")
	items, err := os.ReadFile("testdata/csv/items.csv")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"templates.csv", "templates.json", "templates.yaml"} {
			if set, err := read("items.csv", string(items), name, text); err == nil {
				require.Len(t, set.Templates, int(set.Kinds[1].Definitions))
				for _, template := range set.Templates {
					require.NoError(t, new(api.Data).UnmarshalVT(template.Data))
				}
			}
		}
	})
}
