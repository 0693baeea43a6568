package console

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/models/account"
)

const (
	noticeCookie = "nexus_notice"
	// removeCookie is the lifetime of a cookie that is to be removed.
	removeCookie = -time.Second
)

// A handler answers a signed-in operator. Its error becomes a page.
type handler func(*visit) error

// A visit is one request. Templates see its exported parts.
type visit struct {
	Operator admin.Caller
	Query    url.Values
	Form     url.Values // what was posted
	Notice   string     // says what the previous request did
	Problem  string
	Data     any // what the page's template shows

	ctx context.Context
	w   http.ResponseWriter
	r   *http.Request
	log *slog.Logger
}

func (c *Console) visit(w http.ResponseWriter, r *http.Request) *visit {
	return &visit{Query: r.URL.Query(), ctx: r.Context(), w: w, r: r, log: c.log}
}

// show is a handler that fills a template with what load returns.
func show[T any](template string, load func(*visit) (T, error)) handler {
	return func(v *visit) error {
		data, err := load(v)
		if err == nil {
			v.render(http.StatusOK, template, data)
		}
		return err
	}
}

// list is show for a command that needs only the query's prefix and cursor.
func list[T any](template string, command func(context.Context, *adminapi.PageRequest) (T, error)) handler {
	return show(template, func(v *visit) (T, error) { return command(v.ctx, v.page()) })
}

func (v *visit) readForm() error {
	if v.r.ParseForm() != nil {
		return api.Refuse(api.Code_INVALID, "", "the request is malformed, or over %d bytes", maxFormSize)
	}
	v.Form = v.r.PostForm
	return nil
}

// id is the number in the path, or 0, which nothing has.
func (v *visit) id() int64 { return idIn(v.r.PathValue("id")) }

func idIn(text string) int64 {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return id
}

// reference names the path's account or character to a command.
func (v *visit) reference() string { return api.Reference(v.id()) }

func (v *visit) page() *adminapi.PageRequest {
	return &adminapi.PageRequest{Prefix: v.filter("q"), Cursor: v.Query.Get("cursor")}
}

func (v *visit) filter(name string) string { return strings.TrimSpace(v.Query.Get(name)) }

// Administrator reports whether to offer what only an Administrator may do. The commands decide who may.
func (v *visit) Administrator() bool { return v.Operator.Role.AtLeast(account.Administrator) }

// From links to this listing from a cursor on.
func (v *visit) From(cursor string) string {
	query := maps.Clone(v.Query)
	query.Set("cursor", cursor)
	return "?" + query.Encode()
}

// redirect sends the browser to a path below Root.
func (v *visit) redirect(to string) { http.Redirect(v.w, v.r, Root+to, http.StatusSeeOther) }

// finish redirects with a notice. That travels in a cookie, so that no link can forge one.
func (v *visit) finish(to, notice string) {
	v.setCookie(noticeCookie, url.QueryEscape(notice), time.Minute)
	v.redirect(to)
}

func (v *visit) takeNotice() {
	if cookie, err := v.r.Cookie(noticeCookie); err == nil && v.r.Header.Get("Sec-Fetch-Dest") != "empty" { // not a live refresh
		v.Notice, _ = url.QueryUnescape(cookie.Value)
		v.setCookie(noticeCookie, "", removeCookie)
	}
}

func (v *visit) setCookie(name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: Root, MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// Behind a proxy that terminates TLS, only the Origin header shows HTTPS.
		Secure: v.r.TLS != nil || strings.HasPrefix(v.r.Header.Get("Origin"), "https://"),
	})
}
