package console_test

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

func TestEveryFormRunsItsCommandInTheOperatorsName(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	c := r.signIn("root")
	r.claim(r.thief)
	assert.Contains(t, c.get("hosts").html, at("hosts", r.host, "end"))
	for _, step := range []struct{ path, form, action, shows string }{
		{"accounts/new", "username=carol&password=long+enough+now&role=GameMaster", "account.create", "<dd>GameMaster"},
		{at("accounts", r.alice, "suspend"), "length=forever&reason=botting", "account.suspend", "For ever"},
		{at("accounts", r.alice, "unsuspend"), "", "account.unsuspend", ">Active<"},
		{at("accounts", r.alice, "lock"), "", "account.lock", ">Locked<"},
		{at("accounts", r.alice, "unlock"), "", "account.unlock", ">Active<"},
		{at("accounts", r.alice, "role"), "role=GameMaster", "account.role", "<dd>GameMaster"},
		{at("accounts", r.alice, "password"), "password=another+password", "account.passwd", "The password is reset"},
		{at("characters", r.thief, "kick"), "", "character.kick", "told to log it out"},
		{at("characters", r.hero, "rename"), "name=Heroine", "character.rename", "<h1>Heroine"},
		{at("characters", r.hero, "relocate"), "zone=jail&x=1&y=2&z=3.5&facing=0", "character.relocate", "jail (1, 2, 3.5)"},
		{at("characters", r.hero, "delete"), "", "character.delete", ">Deleted<"},
		{at("characters", r.hero, "undelete"), "name=Phoenix", "character.undelete", "<h1>Phoenix"},
		{at("hosts", r.host, "end"), "", "host.end", "No game servers found"},
		{"settings/signon.message", "value=Back+at+noon", "settings.set", "Back at noon"},
	} {
		require.Equal(t, http.StatusOK, c.get(step.path).status, step.path)
		assert.Contains(t, c.do(http.MethodPost, step.path, step.form).html, step.shows)
		entry := r.latestAudit()
		assert.Equal(t, []string{"root", "console", step.action, "done"}, []string{entry.Actor, entry.Channel, entry.Action, entry.Outcome})
	}
}

func TestAGameMasterIsNeitherOfferedNorAllowedAnAdministratorsActions(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	c := r.signIn("gm")
	offered := c.get(at("accounts", r.gm)).html + c.get(at("accounts", r.root)).html + c.get("accounts").html + c.get("settings").html + c.get("hosts").html
	for _, path := range []string{
		"accounts/new", at("accounts", r.gm, "role"), at("accounts", r.root, "password"), at("accounts", r.root, "lock"), "settings/signon.closed",
		at("hosts", r.host, "end"),
	} {
		assert.NotContains(t, offered, path)
		assert.Equal(t, http.StatusForbidden, c.post(path, "role", "Administrator", "password", password, "value", "true").status, path)
		assert.Equal(t, "denied", r.latestAudit().Outcome)
	}
	assert.NotContains(t, offered, "/console/audit")
}

func TestARefusedFormComesBackAsItWasFilledIn(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	c := r.signIn("root")
	reply := c.post(at("characters", r.hero, "relocate"), "zone", hostile, "x", "1", "y", "north", "z", "0", "facing", "0", "force", "on")
	assert.Equal(t, http.StatusUnprocessableEntity, reply.status)
	for _, kept := range []string{"Y: must be a number", `value="north"`, " checked", html.EscapeString(hostile)} {
		assert.Contains(t, reply.html, kept)
	}
	assert.NotContains(t, c.post("accounts/new", "username", "alice", "password", password).html, password)
}

func TestBadAddressesGetAClearAnswer(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	c := r.signIn("root")
	for _, path := range []string{
		"nowhere", "accounts/x", "accounts/999", "characters/-1", "characters/99999999999999999999", "items/0", "items/7", "guilds/0",
		at("characters", r.hero, "explode"), "settings/nothing", "parcels?q=nobody",
	} {
		assert.Equal(t, http.StatusNotFound, c.get(path).status, path)
	}
	assert.Equal(t, http.StatusUnprocessableEntity, c.get("audit?key=Hero").status)
	for _, section := range []string{"find", "accounts", "characters", "guilds", "parcels", "hosts", "scenes", "audit", "settings"} {
		for _, query := range []string{"?q=%00", "?q=%ff", "?q=%zz"} {
			assert.Equal(t, http.StatusUnprocessableEntity, c.get(section+query).status, section+query)
		}
	}
}

func TestNextPageKeepsTheSearch(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	r.sql(`INSERT INTO account.accounts (username, scheme, role, created_at)
		SELECT 'a&b' || n, '', 'Regular', now() FROM generate_series(100, 159) n`)
	c := r.signIn("gm")
	next := regexp.MustCompile(`rel="next" href="(.*?)"`).FindStringSubmatch(c.get("accounts?q=a%26").html)[1]
	last := c.get("accounts" + html.UnescapeString(next)).html
	assert.Equal(t, 10, strings.Count(last, `<td><a href="/console/accounts/`))
	assert.Contains(t, last, "a&amp;b159")
	assert.NotContains(t, last, "Next page")
}

func TestTheOverviewNamesARetryingKeyAndItsError(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	save := r.claim(r.hero)
	save.Data = &api.Data{Currencies: map[string]int64{"gold": 13}}
	const constraint = "\"unlucky\u202e\"" // an error may quote any text
	r.sql(`ALTER TABLE realm.keys ADD CONSTRAINT ` + constraint + ` CHECK (13 <> ALL (amounts))`)
	saved := make(chan error)
	go func() {
		_, err := r.game.Save(r.ctx, save)
		saved <- err
	}()
	c := r.signIn("gm")
	require.Eventually(t, func() bool { return strings.Contains(c.get("").html, "unlucky") }, patience, glance)
	assert.Contains(t, c.get("").html, at("keys", r.hero))
	assert.NotContains(t, c.get("").html, "\u202e")
	r.sql(`ALTER TABLE realm.keys DROP CONSTRAINT ` + constraint)
	require.NoError(t, <-saved)
	assert.Contains(t, c.get("").html, "Saves are landing")
}
