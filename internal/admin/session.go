package admin

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	opsmodel "github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/ops"
)

// SessionLife is how long a sign-in to the console lasts.
const SessionLife = 12 * time.Hour

// developer is who signs in with the link that `nexus dev` prints. No login has a colon.
var developer = Caller{Name: "link:dev", Channel: Console, Role: account.Administrator}

// A Session is an operator who has signed in, with the role that their account has now.
type Session struct {
	Caller
	ExpiresAt time.Time
}

// A SessionID is the hash of a session's token.
type SessionID [sha256.Size]byte

// SessionOf returns the id of the session with a token.
func SessionOf(token string) SessionID { return sha256.Sum256([]byte(token)) }

// SignIn checks a password as any sign-on does, and starts a session if the account is staff.
func (c *Commands) SignIn(ctx context.Context, login, password string) (token string, err error) {
	record, err := c.signOn.Admit(ctx, login, password)
	if err != nil {
		return "", err
	}
	return c.startSession(As(ctx, callerFrom(record)), opsmodel.Session{AccountID: record.ID, Credential: digest(record.Credential)})
}

// SignInDeveloper starts an Administrator's session that has no account. Its caller must have checked the link's token.
func (c *Commands) SignInDeveloper(ctx context.Context) (token string, err error) {
	return c.startSession(As(ctx, developer), opsmodel.Session{})
}

func (c *Commands) startSession(ctx context.Context, session opsmodel.Session) (string, error) {
	a, err := c.permitOn(ctx, action.SignIn, "", session.AccountID)
	if err != nil {
		return "", err
	}
	token := rand.Text()
	id := SessionOf(token)
	session.Hash, session.ExpiresAt = id[:], time.Now().Add(SessionLife)
	return token, a.commit(ctx, func(tx repo.Tx) error { return ops.StartSession(tx, session) })
}

// SignOut ends a session on every node.
func (c *Commands) SignOut(ctx context.Context, id SessionID) error {
	return c.db.Transact(ctx, func(tx repo.Tx) error { return ops.EndSession(tx, id[:]) })
}

// Sessions returns the valid sessions: all, or only the one with an id. It ends those that are no longer
// valid, so that unlocking an account does not let a thief's browser back in.
func (c *Commands) Sessions(ctx context.Context, only []byte) (map[SessionID]Session, error) {
	rows, err := ops.Sessions(ctx, c.db, only)
	if err != nil {
		return nil, err
	}
	valid := map[SessionID]Session{}
	for _, row := range rows {
		switch caller, err := operatorOf(ctx, c.db.Accounts(), row); {
		case err != nil:
			return nil, err
		case caller.Role.AtLeast(account.GameMaster) && isCurrent(row):
			valid[SessionID(row.Hash)] = Session{caller, row.ExpiresAt}
		default:
			_ = c.SignOut(ctx, SessionID(row.Hash)) // if this fails, the next call tries again
		}
	}
	return valid, nil
}

// isCurrent is also false for a session that would last longer than any can, since the clock was ahead when it began.
func isCurrent(session opsmodel.Session) bool {
	left := time.Until(session.ExpiresAt)
	return 0 < left && left < SessionLife+time.Hour // nodes' clocks differ
}

// operatorOf returns a caller with no role if the account is gone, is barred or has a new password.
func operatorOf(ctx context.Context, db repo.Reader, session opsmodel.Session) (Caller, error) {
	if session.AccountID == 0 {
		return developer, nil
	}
	record, err := accounts.Get(ctx, db, session.AccountID)
	if api.RefusalOf(err) != nil || record.Barred() != nil {
		return Caller{}, nil //nolint:nilerr // The account is gone or barred, so the session has no operator.
	}
	if err != nil || !bytes.Equal(digest(record.Credential), session.Credential) {
		return Caller{}, err
	}
	return callerFrom(record), nil
}

func callerFrom(record accounts.Record) Caller {
	return Caller{Name: record.Login(), Channel: Console, Role: record.Role}
}

// digest tells one credential from another. Without the salt it is no help in guessing the password.
func digest(c account.Credential) []byte {
	sum := sha256.Sum256(slices.Concat(c.Salt, c.Verifier))
	return sum[:]
}
