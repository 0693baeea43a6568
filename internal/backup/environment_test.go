package backup

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBothFormsOfConnectionStringBecomeVariables(t *testing.T) {
	for connectionString, password := range map[string]string{
		`postgres://me:a%40b@one:1,two:2/realm?sslmode=require&options=-c%20a%3Db&default_query_exec_mode=exec`:     "a@b",
		`postgresql://me:a?b@one:1,two:2/realm?sslmode=require&options=-c%20a%3Db`:                                  "a?b",
		`host=one,two port=1,2 user=me dbname=realm sslmode = require options='-c a=b' password='\' sslmode=allow'`: "' sslmode=allow",
	} {
		variables, err := environment(connectionString)
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{
			"PGHOST=one,two", "PGPORT=1,2", "PGUSER=me", "PGPASSWORD=" + password, "PGDATABASE=realm",
			"PGSSLMODE=require", "PGOPTIONS=-c a=b", "PGCONNECT_TIMEOUT=10",
		}, variables)
	}
}

func TestOnlyNumbersReachTheCommandLine(t *testing.T) {
	assert.Equal(t, "target_session_attrs=read-only keepalives_idle=30", options("keepalives_idle=30 keepalives= password=hunter2", true))
}

func FuzzNoPasswordOrOptionChangesAnotherSetting(f *testing.F) {
	f.Add("a?sslmode=disable&b@c/", `-c a=\'b' sslmode=allow`)
	quoted := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	escaped := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	f.Fuzz(func(t *testing.T, password, options string) {
		if password == "" || strings.Contains(password+options, "\x00") { // no variable can hold that
			return
		}
		for _, connectionString := range []string{
			fmt.Sprintf(`host=127.0.0.1 port=1 user=me dbname=realm sslmode=require password='%s' options='%s'`, quoted(password), quoted(options)),
			fmt.Sprintf(`postgres://me:%s@127.0.0.1:1/realm?sslmode=require&options=%s`, escaped(password), escaped(options)),
		} {
			variables, err := environment(connectionString)
			require.NoError(t, err)
			require.ElementsMatch(t, []string{
				"PGHOST=127.0.0.1", "PGPORT=1", "PGUSER=me", "PGPASSWORD=" + password, "PGDATABASE=realm",
				"PGSSLMODE=require", "PGOPTIONS=" + options, "PGCONNECT_TIMEOUT=10",
			}, variables)
		}
	})
}
