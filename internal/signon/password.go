package signon

import (
	"bytes"
	"context"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
)

// ChangePassword replaces a password, given the present one.
func (s *Service) ChangePassword(ctx context.Context, r *api.ChangePasswordRequest) (*api.Account, error) {
	v, err := s.prove(ctx, r.Login, r.Password)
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
	return s.replace(ctx, v.ID, c, func(held accounts.Record) error {
		// Or a thief who knew the old password could undo a reset that was made meanwhile.
		if !bytes.Equal(held.Verifier, v.Verifier) {
			return badCredentials()
		}
		return held.Barred().Err()
	})
}

// SetCredential replaces a Regular account's credential on the gateway's word.
func (s *Service) SetCredential(ctx context.Context, r *api.SetCredentialRequest) (*api.Account, error) {
	var record accounts.Record
	err := s.read(ctx, func(db *gorm.DB) (err error) {
		record, err = accounts.Find(db, r.Login)
		return err
	})
	if err != nil {
		return nil, err
	}
	c, err := s.offered(ctx, record.Login(), r.Password, r.Credential)
	if err != nil {
		return nil, err
	}
	return s.replace(ctx, record.ID, c, func(held accounts.Record) error {
		// Or a gateway's key would be as good as an administrator's.
		if held.Role != account.Regular {
			return api.Refuse(api.Code_FORBIDDEN, "login", "only an Administrator may reset the password of staff")
		}
		return nil
	})
}

func (s *Service) replace(ctx context.Context, id int64, c account.Credential, allow func(accounts.Record) error) (*api.Account, error) {
	var held accounts.Record
	err := s.db.Transact(ctx, func(tx repo.Tx) (err error) {
		if held, err = accounts.Hold(tx, id); err != nil {
			return err
		}
		if err := allow(held); err != nil {
			return err
		}
		return accounts.SetCredential(tx, id, c)
	})
	if err != nil {
		return nil, err
	}
	held.Credential = c
	return held.Message(), nil
}
