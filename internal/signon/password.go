package signon

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/models/account"
	opsmodel "github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/ops"
)

// ChangePassword replaces a password, given the present one.
func (s *Service) ChangePassword(ctx context.Context, r *api.ChangePasswordRequest) (*api.Account, error) {
	v, err := s.checkPassword(ctx, r.Login, r.Password)
	if err != nil {
		return nil, err
	}
	c, err := s.Hash(ctx, v.Login(), r.NewPassword)
	if refusal := api.RefusalOf(err); refusal.GetField() == "password" {
		refusal.Field = "new_password"
	}
	if err != nil {
		return nil, err
	}
	return s.replace(ctx, action.ChangePassword, v.ID, c, func(held accounts.Record) *api.Refusal {
		// Otherwise a thief who knew the old password could undo a reset that was made meanwhile.
		if !bytes.Equal(held.Verifier, v.Verifier) {
			return badCredentials()
		}
		return held.Barred()
	})
}

// SetCredential replaces a Regular account's credential for a gateway, which has checked who is asking.
func (s *Service) SetCredential(ctx context.Context, r *api.SetCredentialRequest) (*api.Account, error) {
	if err := s.db.Accounts().Reachable(); err != nil {
		return nil, err
	}
	record, err := accounts.Find(ctx, s.db.Accounts(), r.Login)
	if err != nil {
		return nil, err
	}
	c, err := s.credentialFrom(ctx, record.Login(), r.Password, r.Credential)
	if err != nil {
		return nil, err
	}
	return s.replace(ctx, action.SetCredential, record.ID, c, func(held accounts.Record) *api.Refusal {
		// Otherwise a gateway's key would be as good as an administrator's.
		if held.Role != account.Regular {
			return api.Refuse(api.Code_FORBIDDEN, "login", "only an Administrator may reset the password of staff")
		}
		return nil
	})
}

// replace stores a credential if allow has no refusal, and audits either outcome.
func (s *Service) replace(ctx context.Context, act action.Action, id int64, c account.Credential, allow func(accounts.Record) *api.Refusal) (*api.Account, error) {
	var held accounts.Record
	var refusal *api.Refusal
	err := s.db.Accounts().Transact(ctx, func(tx repo.Tx) (err error) {
		if held, err = accounts.Hold(tx, id); err != nil {
			return err
		}
		entry := opsmodel.AuditEntry{Actor: auth.Caller(ctx).Actor(), Channel: "api", Action: act.Name, Target: held.Login(), KeyID: id}
		if refusal = allow(held); refusal != nil {
			return ops.AuditRefusal(tx, entry, refusal)
		}
		if err := accounts.SetCredential(tx, id, c); err != nil {
			return err
		}
		entry.Outcome = opsmodel.Done
		return ops.Audit(tx, entry)
	})
	if err := cmp.Or(err, refusal.Err()); err != nil {
		return nil, err
	}
	held.Credential = c
	return held.Message(), nil
}

// An account may have a burst of wrong passwords, and earns one more try in each interval.
const (
	throttleBurst    = 10
	throttleInterval = 30 * time.Second
)

// throttle limits guesses. A try is charged before it is hashed, so parallel guesses gain nothing,
// and refunded unless it was wrong, so the map grows no faster than passwords can be hashed.
type throttle struct {
	mu      sync.Mutex
	clearAt map[string]time.Time // when each account's charges will have run out
	sweptAt time.Time
}

func newThrottle() *throttle { return &throttle{clearAt: make(map[string]time.Time)} }

func (t *throttle) charge(who string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if now.Sub(t.sweptAt) > throttleInterval {
		maps.DeleteFunc(t.clearAt, func(_ string, clearAt time.Time) bool { return !clearAt.After(now) })
		t.sweptAt = now
	}
	owed := max(t.clearAt[who].Sub(now), 0) + throttleInterval
	if over := owed - throttleBurst*throttleInterval; over > 0 {
		return api.Refuse(api.Code_THROTTLED, "", "too many wrong passwords: try again in %s", over.Truncate(time.Second)+time.Second)
	}
	t.clearAt[who] = now.Add(owed)
	return nil
}

func (t *throttle) refund(who string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.clearAt[who] = t.clearAt[who].Add(-throttleInterval); !t.clearAt[who].After(time.Now()) {
		delete(t.clearAt, who)
	}
}
