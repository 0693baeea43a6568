package signon_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/credential"
	"github.com/nexus/nexus/internal/settings"
	"github.com/nexus/nexus/internal/signon"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/ops"
)

const password = "correct horse"

// A gateway is the service, with the account of Alice.
type gateway struct {
	*signon.Service
	t     *testing.T
	db    *repo.DB
	alice int64
}

func newGateway(t *testing.T, scheme string) gateway {
	t.Parallel()
	db := repotest.New(t)
	g := gateway{Service: signon.New(db), t: t, db: db}
	g.set(settings.SignOnScheme, scheme)
	alice, err := g.CreateAccount(t.Context(), &api.CreateAccountRequest{Username: "Alice", Email: "alice@example.com", Password: password})
	require.NoError(t, err)
	g.alice = alice.Id
	return g
}

func (g gateway) do(work func(repo.Tx) error) {
	require.NoError(g.t, g.db.Transact(g.t.Context(), work))
}

func (g gateway) set(setting settings.Setting, value string) {
	g.do(func(tx repo.Tx) error {
		_, err := ops.SetSetting(tx, setting.Name, value)
		return err
	})
}

func (g gateway) suspend(from, until time.Duration) {
	g.do(func(tx repo.Tx) error {
		return accounts.Suspend(tx, accounts.Record{Account: account.Account{ID: g.alice}},
			account.Suspension{StartsAt: time.Now().Add(from), EndsAt: new(time.Now().Add(until)), Reason: "botting"})
	})
}

const admitted = api.Code_CODE_UNSPECIFIED

func (g gateway) expect(want api.Code, login, password string) {
	g.t.Helper()
	found, err := g.SignOn(g.t.Context(), &api.SignOnRequest{Login: login, Password: password})
	if want == admitted {
		require.NoError(g.t, err)
		require.Equal(g.t, g.alice, found.Id)
	}
	require.Equal(g.t, want, api.RefusalOf(err).GetCode(), "%v", err)
}

func (g gateway) credential(login string) *api.GetCredentialResponse {
	response, err := g.GetCredential(g.t.Context(), &api.GetCredentialRequest{Login: login})
	require.NoError(g.t, err)
	return response
}

func TestSignOnTakesEitherLoginInAnyCase(t *testing.T) {
	for _, scheme := range credential.Schemes() {
		t.Run(scheme, func(t *testing.T) {
			g := newGateway(t, scheme)
			g.expect(admitted, "aLICE", password)
			g.expect(admitted, "ALICE@example.com", password)
			g.expect(api.Code_BAD_CREDENTIALS, "alice", "wrong")
			g.expect(api.Code_BAD_CREDENTIALS, "al", password) // whose nearest account is Alice's
			g.expect(api.Code_BAD_CREDENTIALS, "zed", password)
		})
	}
}

func TestOnlyTheRightPasswordLearnsOfALockOrSuspension(t *testing.T) {
	g := newGateway(t, credential.SRP1024)
	g.suspend(-2*time.Hour, -time.Hour)
	g.suspend(time.Hour, 2*time.Hour)
	g.expect(admitted, "alice", password)
	g.suspend(-time.Hour, time.Hour)
	g.expect(api.Code_ACCOUNT_SUSPENDED, "alice", password)
	g.expect(api.Code_BAD_CREDENTIALS, "alice", "wrong")
	require.Len(t, g.credential("alice").Account.Suspensions, 2)
	require.Equal(t, api.Code_ACCOUNT_SUSPENDED, g.credential("alice").Barred.Code)

	g.do(func(tx repo.Tx) error { return accounts.Unsuspend(tx, g.alice) })
	g.expect(admitted, "alice", password)
	require.Empty(t, g.credential("alice").Account.Suspensions)
	g.do(func(tx repo.Tx) error { return accounts.SetLocked(tx, g.alice, true) })
	g.expect(api.Code_ACCOUNT_LOCKED, "alice", password)
}

func TestClosedSignOnAdmitsOnlyStaff(t *testing.T) {
	g := newGateway(t, credential.SRP1024)
	g.set(settings.SignOnClosed, "true")
	g.expect(api.Code_SIGN_ON_CLOSED, "alice", password)
	g.do(func(tx repo.Tx) error { return accounts.SetRole(tx, g.alice, account.GameMaster) })
	g.expect(admitted, "alice", password)
}

func TestGuessesAreThrottledWhetherOrNotTheAccountExists(t *testing.T) {
	g := newGateway(t, credential.SRP1024)
	for range 20 {
		g.expect(admitted, "alice", password)
	}
	for _, spellings := range [][2]string{{"nobody", "NOBODY"}, {"alice", "alice@example.com"}} {
		for range 10 {
			g.expect(api.Code_BAD_CREDENTIALS, spellings[0], "wrong")
		}
		g.expect(api.Code_THROTTLED, spellings[1], password)
	}
}

func TestADecoyIsAsStableAsARealCredential(t *testing.T) {
	g := newGateway(t, credential.SRP2048)
	genuine, decoy := g.credential("alice"), g.credential("aaron")
	require.Nil(t, decoy.Account)
	require.Equal(t, genuine.Credential.Scheme, decoy.Credential.Scheme)
	require.Len(t, decoy.Credential.Salt, len(genuine.Credential.Salt))
	require.Len(t, decoy.Credential.Verifier, len(genuine.Credential.Verifier))
	require.NotEqual(t, genuine.Credential.Salt, decoy.Credential.Salt)
	require.NotEqual(t, decoy.Credential.Salt, g.credential("aaro").Credential.Salt)

	g.Service = signon.New(g.db)
	require.Equal(t, decoy.Credential.Salt, g.credential("ＡARON").Credential.Salt)
	require.Equal(t, g.credential("さくら").Credential.Salt, g.credential("サクラ").Credential.Salt, "the collation equates these")

	elsewhere := gateway{Service: signon.New(repotest.New(t)), t: t}
	require.NotEqual(t, g.credential("zed").Credential.Salt, elsewhere.credential("zed").Credential.Salt)
}

func TestAGamesOwnSchemeIsStoredAsGiven(t *testing.T) {
	g := newGateway(t, credential.SRP1024)
	own := &api.Credential{Scheme: "house-srp", Salt: []byte{0, 1, 2}, Verifier: []byte{255, 0}}
	_, err := g.SetCredential(t.Context(), &api.SetCredentialRequest{Login: "alice", Credential: own})
	require.NoError(t, err)
	require.True(t, own.EqualVT(g.credential("alice").Credential))
	g.expect(api.Code_BAD_CREDENTIALS, "alice", password)

	decoy, err := g.GetCredential(t.Context(), &api.GetCredentialRequest{Login: "bob", Decoy: &api.DecoyShape{Scheme: "house-srp", SaltSize: 3, VerifierSize: 2}})
	require.NoError(t, err)
	require.Equal(t, "house-srp", decoy.Credential.Scheme)
	require.Len(t, decoy.Credential.Salt, 3)
}

func TestAnAccountWithNoCredentialMatchesNoPassword(t *testing.T) {
	g := newGateway(t, credential.SRP1024)
	_, err := g.CreateAccount(t.Context(), &api.CreateAccountRequest{Username: "bob"})
	require.NoError(t, err)
	g.expect(api.Code_BAD_CREDENTIALS, "bob", "")
	require.Nil(t, g.credential("bob").Account)
}

func TestChangingAPasswordTakesThePresentOne(t *testing.T) {
	g := newGateway(t, credential.SRP1024)
	change := func(from, to string) *api.Refusal {
		_, err := g.ChangePassword(t.Context(), &api.ChangePasswordRequest{Login: "alice", Password: from, NewPassword: to})
		return api.RefusalOf(err)
	}
	require.Equal(t, api.Code_BAD_CREDENTIALS, change("wrong", "battery staple").GetCode())
	require.Equal(t, "new_password", change(password, "short").GetField())
	require.Nil(t, change(password, "battery staple"))
	g.expect(api.Code_BAD_CREDENTIALS, "alice", password)
	g.expect(admitted, "alice", "battery staple")
}

func TestAGatewayCannotResetThePasswordOfStaff(t *testing.T) {
	g := newGateway(t, credential.SRP1024)
	g.do(func(tx repo.Tx) error { return accounts.SetRole(tx, g.alice, account.Administrator) })
	_, err := g.SetCredential(t.Context(), &api.SetCredentialRequest{Login: "alice", Password: "battery staple"})
	require.Equal(t, api.Code_FORBIDDEN, api.RefusalOf(err).GetCode())
	g.expect(admitted, "alice", password)
}
