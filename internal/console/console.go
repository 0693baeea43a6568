// Package console is the operators' web pages. It has no rules of its own: every page and form is a command of admin.
package console

import (
	"context"
	"embed"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/ticks"
	"github.com/nexus/nexus/repo"
)

// Root is where the console is mounted.
const Root = "/console/"

const (
	// tick is how often the plots gain a point, and the copy of the sessions is renewed.
	tick = time.Second
	// maxFormSize has room for the longest text, with every byte escaped.
	maxFormSize = 4 * api.MaxTextSize
)

//go:embed assets
var assets embed.FS

// A Console is one node's console.
type Console struct {
	db       *repo.DB
	commands *admin.Commands
	log      *slog.Logger
	link     link
	sessions sessions
	trend    trend
}

// New returns the console. A token, if there is one, is good for one visit to LinkPath.
func New(db *repo.DB, commands *admin.Commands, log *slog.Logger, token string) *Console {
	return &Console{db: db, commands: commands, log: log, link: link{token: token}, sessions: sessions{byID: map[admin.SessionID]admin.Session{}}}
}

// Run refreshes the copies that let the overview work in an outage, until ctx ends.
func (c *Console) Run(ctx context.Context) {
	var loops sync.WaitGroup
	defer loops.Wait()
	loops.Go(func() { everyTick(ctx, c.copySessions) })
	loops.Go(func() {
		everyTick(ctx, func(ctx context.Context) { c.trend.add(time.Now(), c.commands.Reports(ctx)) })
	})
}

func everyTick(ctx context.Context, work func(context.Context)) {
	once := func() {
		bounded, cancel := context.WithTimeout(ctx, tick)
		defer cancel()
		work(bounded)
	}
	once()
	for range ticks.Every(ctx, tick) {
		once()
	}
}

// Handler serves everything under Root.
func (c *Console) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /assets/{file}", http.FileServerFS(assets))
	mux.HandleFunc("GET /signin", c.signInPage)
	mux.HandleFunc("POST /signin", c.signIn)
	mux.HandleFunc("GET /signin/{token}", c.signInByLink)
	mux.HandleFunc("POST /signout", c.signOut)
	mux.Handle("GET /{$}", c.signedIn(evenInAnOutage, show("overview", c.overview)))
	for pattern, handle := range map[string]handler{
		"GET /find":                    c.find,
		"GET /accounts":                list("accounts", c.commands.ListAccounts),
		"GET /accounts/{id}":           show("account", c.account),
		"GET /characters":              show("characters", c.characters),
		"GET /characters/{id}":         show("character", c.character),
		"GET /characters/{id}/history": show("history", c.history),
		"GET /characters/{id}/compare": show("compare", c.compare),
		"GET /guilds":                  list("guilds", c.commands.SearchGuilds),
		"GET /guilds/{id}":             c.key,
		"GET /parcels":                 show("parcels", c.parcels),
		"GET /parcels/{id}":            c.key,
		"GET /keys/{id}":               c.key,
		"GET /keys/{id}/ledger":        show("ledger", c.ledger),
		"GET /items/{id}":              show("item", c.item),
		"GET /hosts":                   list("hosts", c.commands.ListHosts),
		"GET /scenes":                  show("scenes", c.scenes),
		"GET /audit":                   show("audit", c.audit),
		"GET /settings":                list("settings", c.commands.ListSettings),
		"GET /":                        func(*visit) error { return errNoPage },
	} {
		mux.Handle(pattern, c.signedIn(withTheDatabase, handle))
	}
	for path, form := range map[string]handler{
		"/accounts/new":             c.newAccount,
		"/accounts/{id}/{action}":   c.changeAccount,
		"/characters/{id}/{action}": c.changeCharacter,
		"/characters/{id}/restore":  c.restore,
		"/hosts/{id}/end":           c.endHost,
		"/settings/{name}":          c.changeSetting,
	} {
		mux.Handle("GET "+path, c.signedIn(withTheDatabase, form))
		mux.Handle("POST "+path, c.signedIn(withTheDatabase, form))
	}
	return protect(http.StripPrefix(Root[:len(Root)-1], mux))
}

// protect turns away other sites' requests, and has browsers run nothing but the console's own files.
func protect(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(next, maxFormSize))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "+
			"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
