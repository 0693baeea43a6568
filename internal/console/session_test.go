package console_test

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo"
)

func TestOnlyStaffWithTheirPasswordSignIn(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	c := r.stranger()
	for _, stop := range r.tour() {
		assert.Equal(t, "/console/signin", c.get(stop.path).path, stop.name)
	}
	assert.Equal(t, "/console/signin", c.post(at("accounts", r.alice, "lock")).path)
	assert.Equal(t, http.StatusForbidden, c.get("signin/guess").status, "serve has no link")

	wrong := c.post("signin", "login", "root", "password", "not the password")
	assert.Contains(t, wrong.html, "The login or the password is wrong")
	assert.NotContains(t, wrong.html, "not the password")
	assert.Equal(t, http.StatusForbidden, c.post("signin", "login", "alice", "password", password).status)
	assert.Equal(t, "denied", r.latestAudit().Outcome)
	assert.False(t, c.signedIn())

	must(r.admin.SetSetting(r.ctx, &adminapi.SetSettingRequest{Name: "signon.closed", Value: "true"}))(t)
	assert.True(t, r.signIn("GM@example.com").signedIn(), "maintenance does not shut staff out")
	entry := r.latestAudit()
	assert.Equal(t, []string{"gm", "console", "console.signin"}, []string{entry.Actor, entry.Channel, entry.Action})
}

func TestGuessesAtAPasswordAreThrottled(t *testing.T) {
	t.Parallel()
	c := newRealm(t).stranger()
	for range 10 {
		require.Equal(t, http.StatusForbidden, c.post("signin", "login", "root", "password", "guess").status)
	}
	assert.Equal(t, http.StatusTooManyRequests, c.post("signin", "login", "root", "password", password).status)
}

func TestAChangeToTheAccountHoldsOnALiveSession(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	for login, change := range map[string]func(login string){
		"locked": func(login string) { must(r.admin.LockAccount(r.ctx, &adminapi.AccountRequest{Account: login}))(t) },
		"suspended": func(login string) {
			must(r.admin.SuspendAccount(r.ctx, &adminapi.SuspendAccountRequest{Account: login, Reason: "why", End: &adminapi.SuspendAccountRequest_Forever{Forever: true}}))(t)
		},
		"demoted": func(login string) {
			must(r.admin.SetRole(r.ctx, &adminapi.SetRoleRequest{Account: login, Role: "Regular"}))(t)
		},
		"reset": func(login string) {
			must(r.admin.SetPassword(r.ctx, &adminapi.SetPasswordRequest{Account: login, Password: "another password"}))(t)
		},
		"postdated": func(string) { r.sql(`UPDATE ops.sessions SET expires_at = now() + '1 year'`) },
		"expired":   func(string) { r.sql(`UPDATE ops.sessions SET expires_at = now()`) },
	} {
		r.account(login, "Administrator")
		c := r.signIn(login)
		change(login)
		assert.False(t, c.signedIn(), login)
		must(r.admin.UnlockAccount(r.ctx, &adminapi.AccountRequest{Account: login}))(t)
		assert.False(t, c.signedIn(), "%s, the session does not come back", login)
	}

	c := r.signIn("root")
	require.Equal(t, http.StatusOK, c.get("audit").status)
	must(r.admin.SetRole(r.ctx, &adminapi.SetRoleRequest{Account: "root", Role: "GameMaster"}))(t)
	assert.Equal(t, http.StatusForbidden, c.get("audit").status)
}

func TestASessionHoldsOnEveryNodeUntilItSignsOut(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	here, there := r.signIn("gm"), r.stranger()
	there.addr = servertest.Start(t, servertest.Like(r.node)).Addr
	there.header.Set("Cookie", here.Jar.Cookies(&url.URL{Scheme: "http", Host: here.addr, Path: "/console/"})[0].String())
	assert.True(t, there.signedIn())
	assert.Contains(t, here.post("signout").html, "You have signed out")
	assert.False(t, there.signedIn(), "even with the cookie")
}

func TestAnyNodeShowsTheOverviewInAnOutage(t *testing.T) {
	t.Parallel()
	r, postgres := newFragileRealm(t)
	other := servertest.Start(t, servertest.Like(r.node))
	c := r.signIn("gm")
	c.addr = other.Addr // which this session has never visited
	// That node copies the sessions as often as it reports.
	later := time.Now().Add(2 * time.Second)
	require.Eventually(t, func() bool {
		var behind int64
		return other.DB.Gorm(r.ctx).Table("ops.nodes").Where("reported_at < ?", later).Count(&behind).Error == nil && behind == 0
	}, patience, glance)

	require.NoError(t, postgres.Crash())
	overview := c.get("")
	assert.Equal(t, http.StatusOK, overview.status)
	assert.Contains(t, overview.html, "The database is unreachable")
	assert.Equal(t, http.StatusServiceUnavailable, c.get("characters").status)

	forger := r.stranger()
	forger.header.Set("Cookie", "nexus_session=guess")
	assert.Equal(t, http.StatusServiceUnavailable, forger.get("").status)
}

func TestTheOverviewTellsOfAnOutageOfSharedAccounts(t *testing.T) {
	t.Parallel()
	postgres := pgtest.Private(t)
	require.NoError(t, repotest.Migrate(postgres.ConnectionString("postgres")))
	c := newRealm(t, func(c *config.Config) {
		c.Persistence.ConnectionString, c.Persistence.AccountConnectionString = repotest.Migrated(t), postgres.ConnectionString("postgres")
		db := must(repo.OpenRealm(t.Context(), c.Persistence, 0))(t)
		require.NoError(t, errors.Join(db.Pair(t.Context()), db.Close()))
	}).signIn("gm")
	require.NoError(t, postgres.Crash())
	require.Eventually(t, func() bool { return strings.Contains(c.get("").html, "The accounts database is unreachable") }, patience, glance)
}

func TestTheCookieAndThePolicyAreStrict(t *testing.T) {
	t.Parallel()
	c := newRealm(t).stranger()
	c.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.header.Set("Origin", "https://"+c.addr)
	reply := c.post("signin", "login", "gm", "password", password)
	cookie := must(http.ParseSetCookie(reply.header.Get("Set-Cookie")))(t)
	assert.True(t, cookie.HttpOnly && cookie.Secure && cookie.SameSite == http.SameSiteLaxMode, cookie.String())
	assert.Contains(t, reply.header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.NotContains(t, reply.header.Get("Content-Security-Policy"), "unsafe")

	for next, want := range map[string]string{
		"characters?q=a%20b": "/console/characters?q=a%20b", "//example.com": "/console/example.com",
		"../../metrics": "/console/metrics", `..\..\example.com`: "/console/",
	} {
		reply := c.post("signin?next="+url.QueryEscape(next), "login", "gm", "password", password)
		assert.Equal(t, want, reply.header.Get("Location"))
	}
}

func TestAnotherSiteCannotPostAForm(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	c := r.signIn("root")
	for name, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": "https://example.com"} {
		c.header = http.Header{name: {value}}
		assert.Equal(t, http.StatusForbidden, c.post(at("accounts", r.alice, "lock")).status, name)
	}
	c.header = http.Header{}
	c.get(at("accounts", r.alice, "lock"))
	assert.Contains(t, c.post(at("accounts", r.alice, "lock"), "padding", strings.Repeat("x", 1<<16)).html, "or over 32768 bytes")
	assert.False(t, must(r.admin.GetAccount(r.ctx, &adminapi.AccountRequest{Account: "alice"}))(t).Locked)
}
