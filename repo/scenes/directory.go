// Package scenes is the directory of which host runs which zone or dungeon.
package scenes

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/receipts"
)

// ErrSettling is a failure that a retry cures within one lease: the answer depends on whether a silent
// host is dead, and this node has not been in contact with the database for long enough to tell.
var ErrSettling = errors.New("waiting to see whether a lapsed host returns")

// A Directory does the work of api.SceneService. It holds no state of its own, so any number of
// them can share a database.
type Directory struct {
	db    *repo.DB
	lease time.Duration
}

// New returns the directory of a realm whose hosts have this lease.
func New(db *repo.DB, lease time.Duration) *Directory { return &Directory{db, lease} }

// trustsLapses reports whether a host's silence is its own fault, and not an outage's.
func (d *Directory) trustsLapses() bool { return d.db.SteadyFor(d.lease) }

// transact runs work in a transaction, and returns its answer once that is committed.
func transact[A any](ctx context.Context, d *Directory, work func(repo.Tx) (*A, error)) (answer *A, err error) {
	err = d.db.Transact(ctx, func(tx repo.Tx) (err error) {
		answer, err = work(tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}

// once is transact for an operation, whose resend gets the first answer.
func once[A any, M interface {
	*A
	receipts.Message
}](ctx context.Context, d *Directory, operation api.Operation, work func(repo.Tx) (*A, error)) (*A, error) {
	if operation.GetOperation() == "" { // the caller will not resend
		return transact(ctx, d, work)
	}
	answer := new(A)
	err := receipts.Once(ctx, d.db, operation, M(answer), func(tx repo.Tx) error {
		first, err := work(tx)
		if err == nil {
			proto.Merge(M(answer), M(first))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}
