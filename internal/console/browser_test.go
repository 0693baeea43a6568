package console_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/nexus/nexus/api"
)

// The scenarios take turns, since they share the browser's cookies and its keyboard.
func TestInABrowser(t *testing.T) {
	t.Parallel()
	browser := startChromium(t)
	t.Run("every page shows players' text as text", func(t *testing.T) { everyPage(t, browser) })
	t.Run("a backlog grows and drains through an outage", func(t *testing.T) { outage(t, browser) })
	t.Run("a game master suspends an account by keyboard", func(t *testing.T) { suspension(t, browser) })
}

func everyPage(t *testing.T, browser context.Context) {
	r := newRealm(t)
	b := openTab(t, browser, r)
	b.open("signin")
	b.photograph("signin")
	b.signIn("root")
	for _, stop := range append(r.tour(), stop{"missing", "characters/1", "There is no character 1"}) {
		b.open(stop.path)
		assert.Contains(t, b.text("main"), stop.says, stop.name)
		assert.Zero(t, eval[int](b, `document.querySelectorAll("main img").length`), stop.name)
		assert.Zero(t, eval[int](b, `[...document.querySelectorAll("input, select")].filter(e => !e.labels.length && !e.ariaLabel).length`),
			"%s has a field with no label", stop.name)
		b.photograph(stop.name)
	}
	b.open(at("characters", r.hero))
	assert.Contains(t, b.text(".tree ul ul"), "potion", "what is in the satchel")
}

func outage(t *testing.T, browser context.Context) {
	r, postgres := newFragileRealm(t)
	b := openTab(t, browser, r)
	b.signIn("gm")
	b.await("#health", "Saves are landing")
	saves := []*api.SaveRequest{r.claim(r.hero), r.claim(r.thief)}

	require.NoError(t, postgres.Crash())
	var saving errgroup.Group
	for i, save := range saves {
		saving.Go(func() error {
			_, err := r.game.Save(r.ctx, save)
			return err
		})
		b.await("#backlog", fmt.Sprintf("^%d$", i+1))
	}
	b.await("#health", "The database is unreachable")
	b.await("#oldest", "^[1-9][0-9.]* s$")
	b.await(".plot:last-child strong", "^2$")
	b.photograph("outage")

	require.NoError(t, postgres.Restart(t.Context()))
	require.NoError(t, saving.Wait())
	b.await("#backlog", "^0$")
	b.await("#health", "Saves are landing")
	assert.Equal(t, "2", b.text("#nodes td.number"), "saves")
}

func suspension(t *testing.T, browser context.Context) {
	r := newRealm(t)
	b := openTab(t, browser, r)
	b.open("accounts")
	b.fill("login", "gm"+kb.Tab+password)
	b.fill("q", "BO")
	b.press("bob")
	b.press("Suspend")
	b.fill("reason", "botting")
	assert.Contains(t, b.text("h1"), "Suspended")
	assert.Equal(t, "The account is suspended.", b.text("[role=status]"))

	_, err := api.NewAccountServiceClient(r.node.Client(t)).SignOn(r.ctx, &api.SignOnRequest{Login: "bob", Password: password})
	assert.ErrorContains(t, err, "botting")
}
