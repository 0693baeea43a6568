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
	"github.com/nexus/nexus/repo/recovery"
)

// The scenarios take turns, since they share the browser's cookies and its keyboard.
func TestInABrowser(t *testing.T) {
	t.Parallel()
	browser := startChromium(t)
	t.Run("every page shows players' text as text", func(t *testing.T) { everyPage(browser, t) })
	t.Run("a backlog grows and drains through an outage", func(t *testing.T) { outage(browser, t) })
	t.Run("a game master suspends an account by keyboard", func(t *testing.T) { suspension(browser, t) })
	t.Run("a game master restores a robbed character", func(t *testing.T) { robbery(browser, t) })
}

func everyPage(browser context.Context, t *testing.T) {
	r := newRealm(t)
	b := openTab(browser, t, r)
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

func outage(browser context.Context, t *testing.T) {
	r, postgres := newFragileRealm(t)
	b := openTab(browser, t, r)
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

func suspension(browser context.Context, t *testing.T) {
	r := newRealm(t)
	b := openTab(browser, t, r)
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

// The thief takes the sword, some gold and some potions, and destroys the rest.
func robbery(browser context.Context, t *testing.T) {
	r := newRealm(t)
	stash := r.id()
	r.transfer(&api.Move{Move: &api.Move_Split{Split: &api.SplitStack{Item: r.potions, From: r.hero, Count: 2, NewItem: stash, To: &api.Place{Key: r.thief}}}})
	point := r.logOut(r.claim(r.hero))
	r.transfer(give(r.sword, r.hero, r.thief), pay(r.hero, r.thief, 3000),
		&api.Move{Move: &api.Move_Merge{Merge: &api.MergeStack{Item: r.potions, From: r.hero, Count: 6, Into: stash, To: r.thief}}})
	save := r.claim(r.hero)
	save.Data, save.Removed = &api.Data{Currencies: map[string]int64{"gold": 0}}, &api.Removed{Items: []int64{r.bag}}
	r.logOut(save)
	holdings := func(key int64) map[string]int64 {
		data := must(r.game.Load(r.ctx, &api.LoadRequest{Key: key}))(t).Snapshot.Data
		sums := map[string]int64{"gold": data.Currencies["gold"]}
		for _, item := range data.Items {
			sums[item.Definition] += item.Count
		}
		return sums
	}

	b := openTab(browser, t, r)
	b.signIn("gm")
	b.open(at("characters", r.hero))
	b.press("All points")
	b.press(fmt.Sprint("Changes since point ", point))
	assert.Contains(t, b.text("main table"), "18 × potion")
	b.press(fmt.Sprintf("Restore point %d…", point))
	assert.Regexp(t, `(?s)2,000\s+gold.*satchel.*12\s+potion`, b.text("#returned"))
	assert.Regexp(t, fmt.Sprintf(`6\s+potion.*Thief in stack %d`, stash), b.text("#withheld"))
	assert.Equal(t, map[string]int64{"gold": 0}, holdings(r.hero), "after a dry run")

	b.fill("reason", "ticket 7")
	assert.Contains(t, b.text("[role=status]"), "is restored")
	b.photograph("restored")
	assert.Equal(t, map[string]int64{"gold": 2000, "satchel": 1, "potion": 12}, holdings(r.hero))
	assert.Equal(t, map[string]int64{"gold": 3000, "sword": 1, "potion": 8}, holdings(r.thief))
	assert.Empty(t, must(recovery.Verify(r.ctx, r.node.DB))(t), "what nexus verify finds")
	entry := r.latestAudit()
	assert.Equal(t, []string{"gm", "character.restore", "ticket 7"}, []string{entry.Actor, entry.Action, entry.Details["reason"]})

	b.press("Undo…")
	assert.Contains(t, b.text("#removed"), "satchel")
}
