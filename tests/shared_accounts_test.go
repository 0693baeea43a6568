package tests

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

// A shard is a served realm. With no accounts database it holds its own accounts.
type shard struct {
	*zone
	env  env
	node *node
	db   *repo.DB
	key  string
}

func sharing(database, accounts string) env {
	return onDatabase(database, "NEXUS_PERSISTENCE_ACCOUNT_CONNECTION_STRING="+accounts)
}

func newShard(t *testing.T, accounts string) *shard {
	database := pgtest.Empty(t) // a copy of a template would have the template's identity
	s := &shard{env: sharing(database, accounts), db: repotest.Open(t, database)}
	s.env.succeed(t, "migrate")
	s.key = masterKey(t, database)
	s.open(t)
	return s
}

func (s *shard) open(t *testing.T) {
	s.node = s.env.serve(t)
	s.zone = joinZone(t, s.node.addr, s.key)
}

func count(t *testing.T, db *repo.DB, rows string) (n int) {
	require.NoError(t, db.Gorm(t.Context()).Raw(`SELECT count(*) FROM `+rows).Scan(&n).Error)
	return n
}

func TestRealmsShareAccountsAndWalletsButNoTransferSpansTheTwo(t *testing.T) {
	t.Parallel()
	accounts := pgtest.Empty(t)
	east, west := newShard(t, accounts), newShard(t, accounts)
	login := &api.SignOnRequest{Login: "ada", Password: "correct horse"}
	ada, err := api.NewAccountServiceClient(east.conn).CreateAccount(t.Context(), &api.CreateAccountRequest{Username: login.Login, Password: login.Password})
	require.NoError(t, err)
	east.env.succeed(t, "settings", "set", "signon.closed", "true")
	_, err = api.NewAccountServiceClient(east.conn).SignOn(t.Context(), login)
	east.refused(api.Code_SIGN_ON_CLOSED)(nil, err)
	_, err = api.NewAccountServiceClient(west.conn).SignOn(t.Context(), login)
	require.NoError(t, err)

	mint := mintGold(ada.Id, 50)
	east.ok(east.Transfer(t.Context(), mint))
	west.ok(west.Transfer(t.Context(), mint))
	assert.EqualValues(t, 50, west.gold(ada.Id))
	hero := west.newCharacter(ada.Id)
	mint.Moves = append(mint.Moves, mintGold(hero, 1).Moves...)
	west.refused(api.Code_ACROSS_DATABASES)(west.Transfer(t.Context(), mint))
	west.refused(api.Code_NOT_FOUND)(west.CreateCharacter(t.Context(), &api.CreateCharacterRequest{Account: ada.Id + 1, Name: "Nobody"}))
	assert.Contains(t, east.env.succeed(t, "ledger", "--key", fmt.Sprint(ada.Id)), "gold")
	assert.Contains(t, west.env.succeed(t, "character", "show", fmt.Sprint("id:", hero)), "ada")
	assert.Contains(t, west.env.succeed(t, "character", "list", "--account", "ada"), "Hero")

	holder, err := adminapi.NewAdminServiceClient(west.conn).GetHolder(t.Context(), &adminapi.HolderRequest{Key: ada.Id})
	require.NoError(t, err)
	assert.EqualValues(t, 50, holder.Snapshot.Data.Currencies["gold"])
	assert.Equal(t, "ada", holder.Names[ada.Id].GetName())

	// A lock made in one realm holds in the other.
	west.play(hero)
	east.env.succeed(t, "account", "lock", "ada")
	require.Eventually(t, func() bool { return count(t, west.db, `realm.notices WHERE kind = 'KICKED'`) == 1 }, patience, pollEvery)
	west.refused(api.Code_ACCOUNT_LOCKED)(west.Claim(t.Context(), &api.ClaimRequest{Host: west.host, Key: west.newCharacter(ada.Id)}))
	assert.Contains(t, west.env.succeed(t, "audit", "list", "--accounts"), "account.lock")
	assert.Contains(t, west.env.succeed(t, "audit", "list", "--key", fmt.Sprint(ada.Id)), "account.lock")
	assert.NotContains(t, east.env.succeed(t, "audit", "list"), "account.lock")
	assert.Zero(t, count(t, east.db, `account.accounts`))

	players := east.gather(8) // whose batches mix both databases' work
	players.advance(10)
	players.disperse()
	east.env.succeed(t, "verify")
	require.NoError(t, repotest.Open(t, accounts).Gorm(t.Context()).Exec(`UPDATE account.wallets SET currencies = '{gold, gems}'`).Error)
	east.env.fail(t, "negative balance", "verify")
}

func TestARealmRefusesAnyAccountsDatabaseButItsOwn(t *testing.T) {
	t.Parallel()
	database, accounts, strangers := pgtest.Empty(t), pgtest.Empty(t), repotest.Migrated(t)
	e := sharing(database, accounts)
	onDatabase(database).succeed(t, "migrate")
	e.fail(t, "in the accounts database", "serve")
	e.succeed(t, "migrate")
	z := joinZone(t, e.serve(t).addr, masterKey(t, database))
	hero := z.newCharacter(z.newAccount())
	for _, wrong := range []env{onDatabase(database), sharing(database, strangers)} {
		wrong.succeed(t, "migrate")
		wrong.fail(t, "set up with another accounts database", "serve")
	}

	file, moved := backUp(t, e, "--accounts"), sharing(database, pgtest.Empty(t))
	moved.succeed(t, "restore", file, "--accounts")
	assert.Contains(t, moved.succeed(t, "character", "show", fmt.Sprint("id:", hero)), "Hero")
	onDatabase(database).fail(t, "--accounts needs", "recover", "--accounts")
}

func TestARealmsBackupMayBecomeAnAccountsDatabaseButNotTheOtherWayRound(t *testing.T) {
	t.Parallel()
	live, empty := sharing(repotest.Migrated(t), repotest.Migrated(t)), pgtest.Empty(t)
	onDatabase(empty).fail(t, "add --accounts", "restore", backUp(t, live, "--accounts"))
	sharing(empty, empty).succeed(t, "restore", backUp(t, live), "--accounts") // so it was still empty
}

func TestSavesGoOnWhileTheAccountsDatabaseIsAway(t *testing.T) {
	t.Parallel()
	accounts := pgtest.Private(t)
	s := newShard(t, accounts.ConnectionString("postgres"))
	account := s.newAccount()
	save := s.play(s.newCharacter(account))
	require.NoError(t, accounts.Crash())

	created := make(chan error, 1)
	go func() {
		_, err := s.CreateCharacter(t.Context(), &api.CreateCharacterRequest{Account: account, Name: "Patience"})
		created <- err
	}()
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	mint := mintGold(account, 5)
	_, err := s.Transfer(brief, mint)
	require.Equal(t, connect.CodeDeadlineExceeded, connect.CodeOf(err))
	s.ok(s.Save(t.Context(), save(1)))
	require.Eventually(t, func() bool {
		_, metrics := get(t, "http://"+s.node.addr+"/metrics")
		return strings.Contains(metrics, "nexus_accounts_database_up 0")
	}, patience, pollEvery)
	_, err = s.Claim(t.Context(), &api.ClaimRequest{Host: s.host, Key: save(1).Key})
	assert.Equal(t, connect.CodeUnavailable, connect.CodeOf(err))
	s.ok(s.Save(t.Context(), save(2)))
	assert.Empty(t, created)

	require.NoError(t, accounts.Restart(t.Context()))
	require.NoError(t, <-created)
	// The wait may have made it busy, but either way the answer agrees with the wallet.
	if _, err = s.Transfer(t.Context(), mint); err == nil {
		assert.EqualValues(t, 5, s.gold(account))
	} else {
		s.refused(api.Code_BUSY)(nil, err)
		assert.Zero(t, s.gold(account))
	}
}

func TestPurchasesThatWaitForTheAccountsDatabaseHoldUpNoOtherCall(t *testing.T) {
	t.Parallel()
	accounts := pgtest.Private(t)
	s := newShard(t, accounts.ConnectionString("postgres"))
	ada, host := s.newBuyer(), (&stage{t: t, key: s.key}).connect(s.node.addr)
	require.NoError(t, accounts.Crash())
	const purchases = 40 // more than a host has calls in flight
	for range purchases {
		host.Purchase(ada.order(1))
	}
	for range 3 { // the first may overtake them
		host.CheckContent()
		require.Eventually(t, func() bool { return len(slices.Collect(host.Poll())) > 0 }, patience, pollEvery)
	}
	require.Equal(t, purchases, host.Pending())

	require.NoError(t, accounts.Restart(t.Context()))
	assert.Len(t, answers[client.Created](t, host), purchases)
	assert.Len(t, s.parcels(ada), purchases)
	assert.EqualValues(t, 100-purchases, s.gold(ada.account))
}
