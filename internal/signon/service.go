// Package signon is registration and sign-on: the API's AccountService. It bypasses the queue.
package signon

import (
	"cmp"
	"context"
	"strconv"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/credential"
	"github.com/nexus/nexus/internal/settings"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
)

// Service implements api.AccountServiceHandler.
type Service struct {
	db       *repo.DB
	hasher   *credential.Hasher
	throttle *throttle
}

// New returns the service. A process needs one, since its limits are the process's.
func New(db *repo.DB) *Service { return &Service{db, credential.NewHasher(), newThrottle()} }

// settings are the realm's own, so that one realm can close while others stay open.
// It fails at once while the database is known to be down, as lookup does, so that sign-ons do not pile up.
func (s *Service) settings(ctx context.Context) (settings.Values, error) {
	if err := s.db.Reachable(); err != nil {
		return nil, err
	}
	return settings.Read(ctx, s.db)
}

// A visitor is someone signing on: their account, if it exists, and the realm's settings.
type visitor struct {
	accounts.Entry
	settings settings.Values
}

func (s *Service) lookup(ctx context.Context, login string) (v visitor, err error) {
	if err = s.db.Accounts().Reachable(); err == nil {
		v.Entry, err = accounts.Lookup(ctx, s.db.Accounts(), login)
	}
	if err == nil {
		v.settings, err = s.settings(ctx)
	}
	return v, err
}

func (v visitor) decoy(shape *api.DecoyShape) (account.Credential, error) {
	return credential.Decoy(v.Seed, cmp.Or(shape, credential.ShapeOf(v.settings.Of(settings.SignOnScheme))))
}

// barred lets staff in while sign-on is closed, to check the realm before it opens.
func (v visitor) barred() *api.Refusal {
	if v.settings.On(settings.SignOnClosed) && !v.Role.AtLeast(account.GameMaster) {
		return cmp.Or(v.Barred(), api.Refuse(api.Code_SIGN_ON_CLOSED, "", "%s", v.settings.Of(settings.SignOnMessage)))
	}
	return v.Barred()
}

// GetCredential returns a login's credential, or a decoy.
func (s *Service) GetCredential(ctx context.Context, r *api.GetCredentialRequest) (*api.GetCredentialResponse, error) {
	v, err := s.lookup(ctx, r.Login)
	if err != nil {
		return nil, err
	}
	c, err := v.decoy(r.Decoy) // even when it is not needed, so that both cases cost the same
	if err != nil {
		return nil, err
	}
	response := new(api.GetCredentialResponse)
	if v.Scheme != "" {
		c, response.Account, response.Barred = v.Credential, v.Message(), v.barred()
	}
	response.Credential = &api.Credential{Scheme: c.Scheme, Salt: c.Salt, Verifier: c.Verifier}
	return response, nil
}

// SignOn checks a password. Only a caller with the right password is told that the account is barred.
func (s *Service) SignOn(ctx context.Context, r *api.SignOnRequest) (*api.Account, error) {
	record, err := s.Admit(ctx, r.Login, r.Password)
	if err != nil {
		return nil, err
	}
	return record.Message(), nil
}

// Admit is SignOn for callers inside this process. The record holds the credential that the password matched.
func (s *Service) Admit(ctx context.Context, login, password string) (accounts.Record, error) {
	v, err := s.checkPassword(ctx, login, password)
	if err == nil {
		err = v.barred().Err()
	}
	if err != nil {
		return accounts.Record{}, err
	}
	return v.Record, nil
}

// checkPassword hashes and throttles an unknown login just as it does a known one.
func (s *Service) checkPassword(ctx context.Context, login, password string) (visitor, error) {
	v, err := s.lookup(ctx, login)
	if err != nil {
		return v, err
	}
	who, against := strconv.FormatInt(v.ID, 10), v.Credential
	if !credential.Computable(against) {
		who = string(v.Seed)
		if against, err = v.decoy(nil); err != nil {
			return v, err
		}
	}
	if err := s.throttle.charge(who); err != nil {
		return v, err
	}
	right, err := s.hasher.Matches(ctx, against, v.Login(), password)
	if err == nil && !right {
		return v, badCredentials()
	}
	s.throttle.refund(who)
	return v, err
}

func badCredentials() *api.Refusal {
	return api.Refuse(api.Code_BAD_CREDENTIALS, "", "the login or the password is wrong")
}
