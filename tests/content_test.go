package tests

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/definitions"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/content"
)

const sampleContent = "../internal/definitions/testdata/"

// content runs `nexus content`, which must succeed.
func (e env) content(t *testing.T, args ...string) string {
	t.Helper()
	output, err := e.run(t, append([]string{"content"}, args...)...)
	require.NoError(t, err, output)
	return output
}

func contentSample(t *testing.T, format string) string {
	dir, err := filepath.Abs(sampleContent + format)
	require.NoError(t, err)
	return dir
}

func itemsFolder(t *testing.T, csv string) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "items.csv"), []byte(csv), 0o600))
	return dir
}

func gameWithContent(t *testing.T) (*servertest.Node, *client.Host, env) {
	node := servertest.Start(t)
	e := onDatabase(node.Config.Persistence.ConnectionString)
	e.content(t, "load", contentSample(t, "yaml"))
	host, err := client.Connect(t.Context(), client.Options{Addrs: []string{node.Addr}, Key: node.Key, Name: "zone"})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, host.Close(context.WithoutCancel(t.Context()))) })
	return node, host, e
}

// contentEvent polls until the host has an event of this type.
func contentEvent[E client.Event](t *testing.T, host *client.Host) E {
	t.Helper()
	for timeout := time.After(patience); ; {
		for event := range host.Poll() {
			if wanted, ok := event.(E); ok {
				return wanted
			}
			if refused, ok := event.(client.Refused); ok {
				require.FailNow(t, "refused", "%+v", refused)
			}
		}
		select {
		case <-host.Ready():
		case <-timeout:
			require.FailNow(t, "no event came")
		}
	}
}

func TestContentShowsTheSameFromEveryFormatAndSurvivesAFaultyLoad(t *testing.T) {
	t.Parallel()
	assert.Regexp(t, `items +4 `, env{}.content(t, "check", contentSample(t, "csv")), "it needs no database")
	database := repotest.Migrated(t)
	e := onDatabase(database)
	assert.Contains(t, e.content(t, "load", "--dry-run", contentSample(t, "csv")), "Nothing was written")
	assert.Regexp(t, `items +added +bag, potion, pouch, sword`, e.content(t, "load", contentSample(t, "csv")))
	shown := e.content(t, "show", "items", "--json")
	assert.JSONEq(t, `{"id": "pouch", "name": "Pouch", "price": 5, "weight": 0.1, "stackable": false}`, e.content(t, "show", "items", "pouch", "--json"))
	for _, format := range []string{"json", "yaml"} {
		assert.Contains(t, e.content(t, "load", contentSample(t, format)), "is already loaded")
	}

	output, err := e.run(t, "content", "load", itemsFolder(t, "id\naxe\naxe"))
	require.Error(t, err)
	assert.Contains(t, output, `items.csv:3: the id "axe" is repeated`)
	moved := itemsFolder(t, "id\naxe")
	require.NoError(t, os.WriteFile(filepath.Join(moved, "templates.ods"), nil, 0o600))
	for _, dryRun := range []string{"--dry-run=true", "--dry-run=false"} {
		output, err = e.run(t, "content", "load", dryRun, moved)
		require.Error(t, err)
		assert.Contains(t, output, `"templates.ods" bears the name of the kind templates`)
	}
	assert.Equal(t, shown, e.content(t, "show", "items", "--json"))

	var audited []string
	require.NoError(t, repotest.Open(t, database).Gorm(t.Context()).
		Raw(`SELECT coalesce(details ->> 'added', 'refused') FROM ops.audit WHERE action = 'content.load' ORDER BY id`).Scan(&audited).Error)
	assert.Equal(t, []string{"6", "0", "0", "refused"}, audited)
}

func TestAGameUsesContentAndKeepsItemsWhoseDefinitionIsRemoved(t *testing.T) {
	t.Parallel()
	node, host, e := gameWithContent(t)

	host.FetchContent()
	first := contentEvent[client.ContentFetched](t, host).Content
	items, err := client.Definitions[struct{ Price int }](first, "items")
	require.NoError(t, err)
	assert.Equal(t, 1200, items["sword"].Price)
	assert.Len(t, first.Kinds["templates"], 2)
	host.FetchContent("spells")
	assert.Equal(t, api.Code_NOT_FOUND, contentEvent[client.Refused](t, host).Refusal.Code)

	account, err := api.NewAccountServiceClient(node.Client(t)).CreateAccount(t.Context(), &api.CreateAccountRequest{Username: "alice"})
	require.NoError(t, err)
	host.CreateCharacterFrom("warrior", account.Id, "Alice", nil)
	key := contentEvent[client.Created](t, host).Key

	csv := []byte("id\nbag\npouch\npotion\n")
	for i := range 2500 {
		csv = fmt.Appendln(csv, i)
	}
	output := e.content(t, "load", "--progress", itemsFolder(t, string(csv)))
	assert.Regexp(t, `(?s)reading 100%.*storing 100%.*REMOVED BUT IN USE.*\nsword +1\n`, output)
	host.Load(key)
	assert.Len(t, contentEvent[client.Loaded](t, host).Snapshot.Data.Items, 4)

	host.CheckContent()
	version := contentEvent[client.ContentChecked](t, host).Version
	assert.NotEqual(t, first.Version, version)
	host.FetchContent("items")
	second := contentEvent[client.ContentFetched](t, host).Content
	assert.Equal(t, version, second.Version)
	assert.Len(t, second.Kinds["items"], 2503)
}

func TestAFetchThatALoadInterruptsStartsOver(t *testing.T) {
	t.Parallel()
	node, host, _ := gameWithContent(t)
	set, err := definitions.Read(os.DirFS(itemsFolder(t, "id\naxe")), definitions.Options{})
	require.NoError(t, err)
	require.NoError(t, node.DB.TransactOnce(t.Context(), func(tx repo.Tx) error {
		// The lock holds the fetch at its first page, which is of the old content.
		require.NoError(t, tx.Exec(`LOCK content.definitions`).Error)
		host.FetchContent()
		require.Eventually(t, func() (waiting bool) {
			tx.Raw(`SELECT EXISTS (SELECT FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid)))`).Scan(&waiting)
			return waiting
		}, patience, 10*time.Millisecond)
		_, err := content.Load(tx, set, func(int, int) {})
		return err
	}))
	fetched := contentEvent[client.ContentFetched](t, host).Content
	assert.EqualExportedValues(t, map[string][]*api.Definition{"items": {{Id: "axe", Json: `{"id":"axe"}`}}}, fetched.Kinds)
}
