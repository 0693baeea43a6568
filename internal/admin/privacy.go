package admin

import (
	"context"
	"errors"
	"fmt"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/privacy"
)

// ErrHalfErased is the failure of an erasure whose first part has committed.
var ErrHalfErased = errors.New("the account is erased, but not yet its characters: a running node will finish")

// ExportAccount gives all that this realm and its accounts database store about a person.
func (c *Commands) ExportAccount(ctx context.Context, r *adminapi.AccountRequest) (*adminapi.AccountFile, error) {
	return change(ctx, c, action.ExportAccount, r.Account, func(a *attempt) (*adminapi.AccountFile, error) {
		record, err := a.anonymousAccount(ctx)
		if err != nil {
			return nil, err
		}
		file, err := privacy.In(c.db, c.store).Export(ctx, record)
		if err != nil {
			return nil, err
		}
		return file, a.commit(ctx, func(repo.Tx) error { return nil })
	})
}

// EraseAccount removes a person for good, online or not. For the id of one who
// was erased before, it does this realm's part again, which a node would also do.
func (c *Commands) EraseAccount(ctx context.Context, r *adminapi.AccountRequest) (*adminapi.Erasure, error) {
	return change(ctx, c, action.EraseAccount, r.Account, func(a *attempt) (*adminapi.Erasure, error) {
		erasure, err := a.findErasure(ctx)
		if err != nil {
			return nil, err
		}
		own, err := privacy.KeysOf(ctx, c.db, a.KeyID)
		if err != nil {
			return nil, err
		}
		people, again := privacy.In(c.db, c.store), erasure.AccountID != 0
		err = a.commit(ctx, func(tx repo.Tx) error {
			if again {
				return nil
			}
			held, err := accounts.Hold(tx, a.KeyID)
			if err != nil {
				return err
			}
			if a.caller.Channel == Console && a.caller.Name == held.Login() { // this very entry would name them
				return api.Refuse(api.Code_FORBIDDEN, "account", "nobody may erase their own account: ask another Administrator")
			}
			erasure, err = people.EraseAccount(tx, held.Account)
			return err
		})
		if err != nil {
			return nil, err
		}
		if err := people.EraseFromRealm(ctx, erasure); err != nil {
			return nil, fmt.Errorf("%w, or erase %s again: %w", ErrHalfErased, a.Target, err)
		}
		return &adminapi.Erasure{Account: a.KeyID, Characters: own.Characters, Guilds: own.Guilds, Plots: own.Plots}, nil
	})
}

// findErasure finds the attempt's target, and returns its erasure if it has one already.
func (a *attempt) findErasure(ctx context.Context) (erasure privacy.Erasure, err error) {
	if id, given := api.ParseReference(a.Target); given {
		erasure, err = privacy.Recorded(ctx, a.db, id)
	}
	if a.KeyID = erasure.AccountID; err == nil && a.KeyID == 0 {
		_, err = a.anonymousAccount(ctx)
	}
	return erasure, err
}

// anonymousAccount finds the attempt's target, but keeps the login out of the audit: checking that someone is gone must not bring their name back.
func (a *attempt) anonymousAccount(ctx context.Context) (accounts.Record, error) {
	record, err := a.account(ctx)
	if a.Target = ""; err == nil {
		a.Target = api.Reference(record.ID)
	} else if api.RefusalOf(err).GetCode() == api.Code_NOT_FOUND {
		err = api.Refuse(api.Code_NOT_FOUND, "account", "there is no such account")
	}
	return record, err
}
