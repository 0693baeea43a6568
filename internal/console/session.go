package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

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
	switch {
	case session == admin.Session{}:
		delete(s.byID, id)
	case s.byID == nil:
		s.byID = map[admin.SessionID]admin.Session{id: session}
	default:
		s.byID[id] = session
	}
}

func (c *Console) copySessions(ctx context.Context) {
	if c.db.Reachable() != nil {
		return
	}
	if standing, err := c.commands.Sessions(ctx, nil); err == nil {
		c.sessions.mu.Lock()
		defer c.sessions.mu.Unlock()
		c.sessions.byID = standing
	}
}

// A need says whether a page may be shown when only the copy can confirm the session.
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
		var standing map[admin.SessionID]admin.Session
		if standing, err = c.commands.Sessions(ctx, id[:]); err == nil {
			session, stands := standing[id]
			if c.sessions.put(id, session); !stands {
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
