package console

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/admin"
)

const sessionCookie = "nexus_session"

var errSignedOut = errors.New("nobody is signed in")

// sessions is a copy of every session in the realm, so that any node can show the overview in an outage.
type sessions struct {
	mu   sync.Mutex
	byID map[admin.SessionID]admin.Session
}

func (s *sessions) get(id admin.SessionID) (admin.Session, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	session := s.byID[id]
	return session, time.Now().Before(session.ExpiresAt)
}

// put keeps a session, or with the zero value forgets it.
func (s *sessions) put(id admin.SessionID, session admin.Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if session == (admin.Session{}) {
		delete(s.byID, id)
	} else {
		s.byID[id] = session
	}
}

func (c *Console) copySessions(ctx context.Context) {
	if c.db.Reachable() != nil {
		return
	}
	if valid, err := c.commands.Sessions(ctx, nil); err == nil {
		c.sessions.mu.Lock()
		defer c.sessions.mu.Unlock()
		c.sessions.byID = valid
	}
}

// A need says whether a page needs the database, or may be shown in an outage to a session in the copy.
type need bool

const (
	withTheDatabase need = true
	evenInAnOutage  need = false
)

// signedIn runs a handler as the operator whose session the request has.
func (c *Console) signedIn(need need, handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		operator, err := c.operator(r, need)
		v := c.visit(w, r.WithContext(admin.As(r.Context(), operator)))
		v.Operator = operator
		if err == nil {
			err = v.readForm()
		}
		if err == nil {
			err = handle(v)
		}
		switch {
		case errors.Is(err, errSignedOut):
			v.redirect("signin?" + url.Values{"next": {strings.TrimPrefix(r.URL.RequestURI(), "/")}}.Encode())
		case err != nil:
			v.fail(err)
		}
	})
}

// operator asks the database every time, so that a change to an account holds from its next request.
func (c *Console) operator(r *http.Request, need need) (admin.Caller, error) {
	id, offered := sessionID(r)
	if !offered {
		return admin.Caller{}, errSignedOut
	}
	ctx := r.Context()
	if need == evenInAnOutage {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, tick)
		defer cancel()
	}
	err := c.db.Reachable()
	if err == nil {
		var valid map[admin.SessionID]admin.Session
		if valid, err = c.commands.Sessions(ctx, id[:]); err == nil {
			session, found := valid[id]
			if c.sessions.put(id, session); !found {
				return admin.Caller{}, errSignedOut
			}
			return session.Caller, nil
		}
	}
	session, known := c.sessions.get(id)
	switch {
	case !known:
		return admin.Caller{}, err
	case need == withTheDatabase:
		return session.Caller, err
	}
	return session.Caller, nil
}

func sessionID(r *http.Request) (id admin.SessionID, offered bool) {
	cookie, err := r.Cookie(sessionCookie)
	if err != nil {
		return id, false
	}
	return admin.SessionOf(cookie.Value), true
}

// LinkPath is where a browser signs in with the token that New was given.
func LinkPath(token string) string { return Root + "signin/" + token }

// A link is the one-time sign-in that `nexus dev` prints. Its token is empty once it has been used.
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
		v.finishSignIn("", err)
		return
	}
	v.finishSignIn(c.commands.SignIn(r.Context(), strings.TrimSpace(r.PostForm.Get("login")), r.PostForm.Get("password")))
}

func (c *Console) signInByLink(w http.ResponseWriter, r *http.Request) {
	v := c.visit(w, r)
	c.link.mu.Lock()
	defer c.link.mu.Unlock()
	if subtle.ConstantTimeCompare([]byte(r.PathValue("token")), []byte(c.link.token)) == 0 {
		v.finishSignIn("", api.Refuse(api.Code_BAD_CREDENTIALS, "", "this link has been used, or is from an earlier run: start nexus dev again for a new one"))
		return
	}
	token, err := c.commands.SignInDeveloper(r.Context())
	if err == nil {
		c.link.token = "" // which no path matches
	}
	v.finishSignIn(token, err)
}

// finishSignIn gives the browser its session, and sends it where it was going.
func (v *visit) finishSignIn(token string, err error) {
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
			notice = "This browser has signed out. The database could not be told, so the session stays valid until it expires."
		}
	}
	v.setCookie(sessionCookie, "", removeCookie)
	v.finish("signin", notice)
}
