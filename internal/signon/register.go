package signon

import (
	"cmp"
	"context"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/credential"
	"github.com/nexus/nexus/internal/settings"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo/accounts"
)

// CreateAccount registers a Regular account. A resend of its operation gets the first answer.
func (s *Service) CreateAccount(ctx context.Context, r *api.CreateAccountRequest) (*api.Account, error) {
	draft, err := s.Draft(ctx, r)
	if err != nil {
		return nil, err
	}
	// A receipt holds a fast hash of its request, which must not help anyone guess the password.
	operation := &api.CreateAccountRequest{
		Operation: cmp.Or(r.Operation, api.NewOperation().String()), Email: r.Email, Username: r.Username,
	}
	return accounts.Register(ctx, s.db.Accounts(), operation, draft)
}

// Draft makes an account that is ready to store. Hashing is slow, so it comes before the transaction.
func (s *Service) Draft(ctx context.Context, r *api.CreateAccountRequest) (draft account.Account, err error) {
	draft = account.Account{Email: r.GetEmail(), Username: r.GetUsername()}
	if err := accounts.CleanLogins(&draft); err != nil {
		return draft, err
	}
	if r.Password != "" || r.Credential != nil {
		draft.Credential, err = s.credentialFrom(ctx, draft.Login(), r.Password, r.Credential)
	}
	return draft, err
}

// credentialFrom makes a credential of whichever was given: a password, or a credential made elsewhere.
func (s *Service) credentialFrom(ctx context.Context, login, password string, given *api.Credential) (account.Credential, error) {
	switch {
	case given == nil:
		return s.Hash(ctx, login, password)
	case password != "":
		return account.Credential{}, api.Refuse(api.Code_INVALID, "credential", "give a password or a credential, not both")
	}
	return credential.Import(given)
}

// Hash makes a credential for an account's new password, in the scheme that is set.
func (s *Service) Hash(ctx context.Context, login, password string) (account.Credential, error) {
	values, err := s.settings(ctx)
	if err != nil {
		return account.Credential{}, err
	}
	return s.hasher.New(ctx, values.Of(settings.SignOnScheme), login, password)
}
