package accounts

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/receipts"
)

// Register creates a Regular account in a transaction of its own. A resend of the operation gets the first answer.
func Register(ctx context.Context, db *repo.DB, operation api.Operation, draft account.Account) (*api.Account, error) {
	created := new(api.Account)
	err := receipts.Once(ctx, db, operation, created, func(tx repo.Tx) error {
		err := Create(tx, &draft)
		created.Id, created.Scheme, created.CreatedAt = draft.ID, draft.Scheme, timestamppb.New(draft.CreatedAt)
		return err
	})
	if err != nil {
		return nil, err
	}
	// The logins are left out of the receipt, so that they are stored in one place.
	created.Email, created.Username, created.Role = draft.Email, draft.Username, string(account.Regular)
	return created, nil
}
