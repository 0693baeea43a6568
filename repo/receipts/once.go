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

// The first byte of what Once stores says which message follows.
const (
	answered byte = iota
	refused
)

// Once runs an operation that bypasses the queue, in a transaction of its own. Run fills in answer or
// returns a refusal, which undoes its writes; a resend gets the same without running it.
func Once(ctx context.Context, db *repo.DB, operation api.Operation, answer proto.Message, run func(repo.Tx) error) error {
	stub, refusal := StubOf(operation)
	if refusal != nil {
		return refusal
	}
	attempt := func(tx repo.Tx) (err error) {
		proto.Reset(answer)
		refusal, err = once(tx, stub, answer, run)
		return err
	}
	err := db.Transact(ctx, attempt)
	if repo.CodeOf(err) == repo.OutcomeUnknown { // the receipt settles it
		err = db.Transact(ctx, attempt)
	}
	if err != nil {
		return err
	}
	return refusal.Err()
}

func once(tx repo.Tx, stub Stub, answer proto.Message, run func(repo.Tx) error) (*api.Refusal, error) {
	// A resend waits here for the first attempt, and then finds its receipt.
	read := &pgx.Batch{}
	read.Queue(`SELECT pg_advisory_xact_lock($1)`, int64(binary.BigEndian.Uint64(stub.ID[8:])))
	book := Open(read, []uuid.UUID{stub.ID})
	if err := tx.Send(read); err != nil {
		return nil, err
	}
	switch stored, found, refusal := book.Find(stub); {
	case refusal != nil:
		return refusal, nil
	case found && stored[0] == refused:
		refusal = &api.Refusal{}
		return refusal, proto.Unmarshal(stored[1:], refusal)
	case found:
		return nil, proto.Unmarshal(stored[1:], answer)
	}

	err := tx.Nest(run)
	refusal, isRefusal := errors.AsType[*api.Refusal](err)
	var stored []byte
	switch {
	case isRefusal:
		stored, err = proto.MarshalOptions{}.MarshalAppend([]byte{refused}, refusal)
	case err == nil:
		stored, err = proto.MarshalOptions{}.MarshalAppend([]byte{answered}, answer)
	}
	if err != nil {
		return nil, err
	}
	book.Record(stub, stored)
	write := &pgx.Batch{}
	book.Write(write)
	return refusal, tx.Send(write)
}
