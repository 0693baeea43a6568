package tests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

// eachRelease runs a test on the files of each release, which its own binary wrote. They are never edited.
func eachRelease(t *testing.T, test func(t *testing.T, folder string)) {
	t.Parallel()
	folders, err := filepath.Glob(filepath.Join(checkout(t), "tests", "testdata", "release", "v*"))
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			test(t, folder)
		})
	}
}

func releasedFile(t *testing.T, folder, name string) []byte {
	data, err := os.ReadFile(filepath.Join(folder, name))
	require.NoError(t, err)
	return data
}

// unpruned keeps a release's ledger and history, however old they have grown.
var unpruned = env{"NEXUS_PERSISTENCE_LEDGER_RETENTION=0s", "NEXUS_PERSISTENCE_HISTORY_RETENTION=0s"}

func (e env) succeeds(t *testing.T, args ...string) string {
	t.Helper()
	output, err := e.run(t, args...)
	require.NoError(t, err, output)
	return output
}

func TestAReleasedRealmIsWholeAfterMigrating(t *testing.T) {
	eachRelease(t, func(t *testing.T, folder string) {
		database := pgtest.Empty(t)
		conn, err := pgx.Connect(t.Context(), database)
		require.NoError(t, err)
		defer conn.Close(t.Context())
		_, err = conn.Exec(t.Context(), string(releasedFile(t, folder, "realm.sql")))
		require.NoError(t, err)
		texts := func(query string) []string {
			rows, _ := conn.Query(t.Context(), query) // CollectRows returns its error
			column, err := pgx.CollectRows(rows, pgx.RowTo[string])
			require.NoError(t, err, query)
			return column
		}

		// Each query reads one table, by the columns that the release had.
		before := map[string][]string{}
		for _, query := range texts(`SELECT format('SELECT ROW(%s)::text FROM %s', string_agg(quote_ident(attname), ', '), relid::regclass)
			FROM pg_stat_user_tables JOIN pg_attribute ON attrelid = relid AND attnum > 0 GROUP BY relid`) {
			before[query] = texts(query)
			require.NotEmpty(t, before[query], "the dump must have rows for %s", query)
		}
		require.NotEmpty(t, before)

		e := onDatabase(database, unpruned...)
		e.succeeds(t, "migrate")
		for query, rows := range before {
			if strings.HasSuffix(query, ".migrations") || strings.HasSuffix(query, "realm.counters") { // where migrations add rows
				assert.Subset(t, texts(query), rows, query)
			} else {
				assert.ElementsMatch(t, rows, texts(query), query)
			}
		}
		e.succeeds(t, "recover") // as after any load of a dump
		requireAnswersAsReleased(t, folder, database)
	})
}

func TestAReleasedBackupRestoresWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, folder string) {
		database := pgtest.Empty(t)
		onDatabase(database).succeeds(t, "restore", filepath.Join(folder, "realm.backup"))
		onDatabase(database).succeeds(t, "migrate")
		requireAnswersAsReleased(t, folder, database)
	})
}

// requireAnswersAsReleased repeats the loads, sign-ons and exports whose answers the release recorded, and then plays on.
func requireAnswersAsReleased(t *testing.T, folder, database string) {
	e := onDatabase(database, unpruned...)
	require.Contains(t, e.succeeds(t, "verify"), "no faults")
	s, node := newStage(t, database), e.serve(t)
	var calls []struct {
		Call            string
		Request, Answer json.RawMessage
	}
	require.NoError(t, json.Unmarshal(releasedFile(t, folder, "answers.json"), &calls))
	require.NotEmpty(t, calls)
	for _, c := range calls {
		status, answer := callByJSON(t, node, s.key, c.Call, string(c.Request))
		require.Equal(t, http.StatusOK, status, "%s %s: %s", c.Call, c.Request, answer)
		assertKeeps(t, c.Call+string(c.Request), decoded(t, c.Answer), decoded(t, answer))
	}

	host := s.connect(node.addr)
	for _, claim := range claimAll(t, host, s.numbers(`SELECT id FROM realm.characters WHERE name IN ('Élodie', 'Dara')`)) {
		claim.Items.Create("sword", "belt")
	}
	require.NoError(t, host.Close(t.Context()))
	require.Len(t, s.numbers(`SELECT id FROM realm.items WHERE slot = 'belt'`), 2)
	require.Contains(t, e.succeeds(t, "verify"), "no faults")
}

func TestAReleasedCharacterFileImportsWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, folder string) {
		e := onDatabase(repotest.Migrated(t))
		create := e.command(t, "account", "create", "alice", "--password-stdin")
		create.Stdin = strings.NewReader("correct horse battery\n")
		require.NoError(t, create.Run())
		e.succeeds(t, "character", "import", filepath.Join(folder, "character.json"), "alice")

		// An import gives fresh ids, so an item's container is told by its slot.
		character := func(file []byte) any {
			data := decoded(t, file).(map[string]any)["data"].(map[string]any)
			slots := map[any]any{}
			for _, item := range data["items"].([]any) {
				slots[item.(map[string]any)["id"]] = item.(map[string]any)["slot"]
			}
			for _, item := range data["items"].([]any) {
				item := item.(map[string]any)
				item["id"], item["parent"] = nil, slots[item["parent"]]
			}
			return data
		}
		assertKeeps(t, "data", character(releasedFile(t, folder, "character.json")), character([]byte(e.succeeds(t, "character", "export", "Élodie"))))
	})
}

func TestAReleasedGettingStartedProgramStillRuns(t *testing.T) {
	eachRelease(t, func(t *testing.T, folder string) {
		database, game := repotest.Migrated(t), t.TempDir()
		program := string(releasedFile(t, folder, "getting_started.go"))
		writeFile(t, filepath.Join(game, "main.go"), strings.ReplaceAll(program, "127.0.0.1:7450", onDatabase(database).serve(t).addr))
		output, err := shell(game, `go mod init example.com/mygame; go work init . "$CHECKOUT"; go run .`,
			"CHECKOUT="+checkout(t), "NEXUS_API_KEY="+masterKey(t, database)).CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Contains(t, string(output), "Alice has 130 gold, and Bob has 70")
		require.Regexp(t, `(?s)harbour.*sword`, onDatabase(database).succeeds(t, "character", "show", "Bob"))
	})
}

func callByJSON(t *testing.T, n *node, key, call, body string) (status int, answer []byte) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+n.addr+"/nexus.v1."+call, strings.NewReader(body))
	require.NoError(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + key}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, bytes.TrimSpace(answer)
}

func decoded(t *testing.T, text []byte) (value any) {
	require.NoError(t, json.Unmarshal(text, &value), "%s", text)
	return value
}

// assertKeeps compares two JSON values, of which today's may have gained fields.
func assertKeeps(t *testing.T, path string, released, today any) {
	switch released := released.(type) {
	case map[string]any:
		fields, _ := today.(map[string]any)
		for name, value := range released {
			assertKeeps(t, path+"."+name, value, fields[name])
		}
	case []any:
		if list, _ := today.([]any); assert.Len(t, list, len(released), path) {
			for i, value := range released {
				assertKeeps(t, fmt.Sprintf("%s[%d]", path, i), value, list[i])
			}
		}
	default:
		assert.Equal(t, released, today, path)
	}
}
