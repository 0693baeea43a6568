package receipts

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
)

// Once runs an operation that bypasses the queue, in a transaction of its own. Run fills in answer or
// returns a refusal, which undoes its writes; a resend gets the same without running it.
func Once(ctx context.Context, db *repo.DB, operation api.Operation, answer Message, run func(repo.Tx) error) error {
	id, refusal := Identify(operation)
	if refusal != nil {
		return refusal
	}
	attempt := func(tx repo.Tx) (err error) {
		proto.Reset(answer)
		refusal, err = once(tx, id, answer, run)
		return err
	}
	err := db.Transact(ctx, attempt)
	if repo.CodeOf(err) == repo.OutcomeUnknown { // the receipt tells whether it committed
		err = db.Transact(ctx, attempt)
	}
	if err != nil {
		return err
	}
	return refusal.Err()
}

func once(tx repo.Tx, id OperationID, answer Message, run func(repo.Tx) error) (*api.Refusal, error) {
	// A resend waits here for the first attempt, and then finds its receipt.
	read := &pgx.Batch{}
	read.Queue(`SELECT pg_advisory_xact_lock($1)`, int64(binary.BigEndian.Uint64(id.UUID[8:])))
	set := Open(read, []uuid.UUID{id.UUID})
	if err := tx.Send(read); err != nil {
		return nil, err
	}
	switch stored, found, refusal := set.Find(id); {
	case refusal != nil:
		return refusal, nil
	case found:
		return Decode(stored, answer)
	}

	err := tx.Nest(run)
	refusal, isRefusal := errors.AsType[*api.Refusal](err)
	if err != nil && !isRefusal {
		return nil, err
	}
	if err := set.Record(id, answer, refusal); err != nil {
		return nil, err
	}
	write := &pgx.Batch{}
	set.Write(write)
	return refusal, tx.Send(write)
}
