package entity

import (
	"context"

	"github.com/nexus/nexus/api"
)

// Transfer makes moves among keys that nobody has claimed, which commit with the rest of the transaction.
// The request has moves, and may have an order. A refusal counts as a failed write.
//
// It locks its keys until the transaction ends, so make it last.
func (tx *Tx) Transfer(ctx context.Context, request *api.TransferRequest) error {
	return tx.use(ctx, func() error {
		return tx.fail(tx.store.keys.TransferWithin(tx.unit, tx.side == Accounts, request))
	})
}

// NewID returns an id for a parcel or an item that a transfer is to make.
func (s *Store) NewID(ctx context.Context) (int64, error) { return s.keys.NewID(ctx) }
