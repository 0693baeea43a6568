package tests

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/repotest"
)

// TestCommands runs each scenario on a database of its own, with these commands beside testscript's:
//
//	serve                    starts a node, and sets $NODE, and $KEY to a key with every scope
//	call SERVICE/METHOD JSON calls that node with $KEY, and prints its answer
//	capture NAME PATTERN     sets $NAME to the pattern's group in the last output
//
// $OPERATION is an unused operation id.
func TestCommands(t *testing.T) {
	t.Parallel()
	scenarios, err := filepath.Glob("testdata/commands/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, scenarios)
	for _, scenario := range scenarios {
		t.Run(filepath.Base(scenario), func(t *testing.T) {
			t.Parallel()
			database := repotest.Migrated(t)
			testscript.Run(t, testscript.Params{
				Files: []string{scenario},
				Setup: func(e *testscript.Env) error {
					e.Vars = append(e.Vars, onDatabase(database, "NEXUS_HOME="+e.WorkDir)...)
					e.Setenv("OPERATION", uuid.Must(uuid.NewV7()).String())
					e.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+e.Getenv("PATH"))
					return nil
				},
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"serve": func(ts *testscript.TestScript, _ bool, _ []string) {
						ts.Setenv("NODE", "http://"+onDatabase(database).serve(t).addr)
						ts.Setenv("KEY", masterKey(t, database))
					},
					"call": func(ts *testscript.TestScript, refused bool, args []string) {
						status, answer, err := postJSON(ts.Getenv("NODE"), ts.Getenv("KEY"), args[0], args[1])
						ts.Check(err)
						fmt.Fprint(ts.Stdout(), answer)
						if (status != http.StatusOK) != refused {
							ts.Fatalf("unexpected status %d: %s", status, answer)
						}
					},
					"capture": func(ts *testscript.TestScript, _ bool, args []string) {
						match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout") + ts.ReadFile("stderr"))
						if match == nil {
							ts.Fatalf("nothing matches %s", args[1])
						}
						ts.Setenv(args[0], match[1])
					},
				},
			})
		})
	}
}

// postJSON makes a plain call, as curl would.
func postJSON(url, key, procedure, body string) (status int, answer string, err error) {
	request, err := http.NewRequest(http.MethodPost, url+"/nexus.v1."+procedure, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + key}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	return response.StatusCode, string(read), err
}
