package console

import (
	"crypto/subtle"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/admin"
)

// LinkPath is where a browser signs in with the token that New was given.
func LinkPath(token string) string { return Root + "signin/" + token }

// A link has a token until it has been used.
type link struct {
	mu    sync.Mutex
	token string
}

func (c *Console) signInPage(w http.ResponseWriter, r *http.Request) {
	c.visit(w, r).render(http.StatusOK, "signin", nil)
}

func (c *Console) signIn(w http.ResponseWriter, r *http.Request) {
	v := c.visit(w, r)
	if err := v.readForm(); err != nil {
		v.welcome("", err)
		return
	}
	v.welcome(c.commands.SignIn(r.Context(), strings.TrimSpace(r.PostForm.Get("login")), r.PostForm.Get("password")))
}

func (c *Console) signInByLink(w http.ResponseWriter, r *http.Request) {
	v := c.visit(w, r)
	c.link.mu.Lock()
	defer c.link.mu.Unlock()
	if subtle.ConstantTimeCompare([]byte(r.PathValue("token")), []byte(c.link.token)) == 0 {
		v.welcome("", api.Refuse(api.Code_BAD_CREDENTIALS, "", "this link has been used, or is from an earlier run: start nexus dev again for a new one"))
		return
	}
	token, err := c.commands.SignInDeveloper(r.Context())
	if err == nil {
		c.link.token = "" // which no path matches
	}
	v.welcome(token, err)
}

// welcome gives the browser its session, and sends it where it was going.
func (v *visit) welcome(token string, err error) {
	if err != nil {
		v.render(v.explain(err), "signin", nil)
		return
	}
	v.setCookie(sessionCookie, token, admin.SessionLife)
	next, query, hasQuery := strings.Cut(v.Query.Get("next"), "?")
	if next = path.Clean("/" + next)[1:]; strings.ContainsAny(next, `\%`) { // which browsers would resolve further
		next = ""
	}
	if hasQuery {
		next += "?" + query
	}
	v.redirect(next)
}

func (c *Console) signOut(w http.ResponseWriter, r *http.Request) {
	v := c.visit(w, r)
	notice := "You have signed out."
	if id, offered := sessionID(r); offered {
		c.sessions.put(id, admin.Session{})
		if c.commands.SignOut(r.Context(), id) != nil {
			notice = "This browser has signed out. The database could not be told, so the session stands until it expires."
		}
	}
	v.setCookie(sessionCookie, "", forget)
	v.finish("signin", notice)
}
