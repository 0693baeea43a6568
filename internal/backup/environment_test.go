package backup

import (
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
