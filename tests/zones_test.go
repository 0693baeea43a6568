package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestAPartyIsHandedToItsDungeonAndComesBackWhenThatZoneServerIsKilled(t *testing.T) {
	t.Parallel()
	example := filepath.Join(t.TempDir(), "zones")
	output, err := exec.Command("go", "build", "-ldflags=-s", "-o", example, "../examples/zones").CombinedOutput()
	require.NoError(t, err, "%s", output)

	database := repotest.Migrated(t)
	realm, key := onDatabase(database, "NEXUS_HOSTS_LEASE=2s"), masterKey(t, database)
	nexus := realm.serve(t)
	run := func(args ...string) *process {
		cmd := exec.Command(example, append([]string{"-nexus", nexus.addr}, args...)...)
		cmd.Env = []string{"NEXUS_API_KEY=" + key}
		return start(t, cmd)
	}
	conn := servertest.Dial(t, nexus.addr, key)
	var accounts []string
	for _, name := range []string{"ranger", "cleric", "rogue"} {
		account, err := api.NewAccountServiceClient(conn).CreateAccount(t.Context(), &api.CreateAccountRequest{Username: name})
		require.NoError(t, err)
		accounts = append(accounts, fmt.Sprint(account.Id))
	}
	meadow, crypt := run("zone", "east"), run("zone", "west")
	world := run(append([]string{"world"}, accounts...)...)

	world.await("the party is in the crypt")
	listed, err := realm.run(t, "scene", "list", "--world", "aldmere")
	require.NoError(t, err, listed)
	require.Regexp(t, `^ID .*\n2 +aldmere +crypt +group +READY +(ea|we)st +127\.0\.0\.1:.*\n1 +aldmere +meadow +open +READY .*\n$`, listed)
	hosts, err := realm.run(t, "host", "list")
	require.NoError(t, err, hosts)
	require.Regexp(t, `(?s)aldmere.*east +127\.0\.0\.1.*west +127\.0\.0\.1`, hosts)

	if strings.Contains(crypt.text(), "meadow") {
		meadow, crypt = crypt, meadow
	}
	character := crypt.await(`(\d+) entered the crypt`)
	handed := crypt.await(character + ` entered the crypt with (\d+) xp`)
	require.Equal(t, meadow.await(character+` left with (\d+) xp`), handed)

	savedXP := func() (xp int64) {
		id, _ := strconv.ParseInt(character, 10, 64)
		answer, _ := api.NewStateServiceClient(conn).Load(t.Context(), &api.LoadRequest{Key: id})
		return answer.GetSnapshot().GetData().GetState().GetProgress().GetXp()
	}
	onArrival, err := strconv.ParseInt(handed, 10, 64)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return savedXP() > onArrival }, patience, 20*time.Millisecond)
	confirmed := savedXP()
	crypt.kill()

	require.NoError(t, world.wait(), world.text())
	world.await(`(?s)in the crypt.*the party is in the meadow`)
	returned, err := strconv.ParseInt(meadow.await(`(?s)left with.*`+character+` entered the meadow with (\d+) xp`), 10, 64)
	require.NoError(t, err)
	require.GreaterOrEqual(t, returned, confirmed)
	require.NoError(t, meadow.stop(os.Interrupt), meadow.text())
}
