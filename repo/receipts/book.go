// Package receipts makes operations happen once. An operation's answer is written in the
// transaction that does its work, and a resend gets that answer back.
package receipts

import (
	"hash/fnv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/internal/bulk"
)

var table = bulk.Of[realm.Receipt]()

// maxClockLead bounds how far ahead an id may be dated, since its receipt is kept that much longer.
const maxClockLead = 24 * time.Hour

// A Stub identifies an operation and what it asked for.
type Stub struct {
	ID          uuid.UUID
	fingerprint int64
}

// StubOf reads an operation's id, and fingerprints the rest.
func StubOf(operation api.Operation) (Stub, *api.Refusal) {
	id, refusal := api.ParseOperation(operation.GetOperation())
	if refusal != nil {
		return Stub{}, refusal
	}
	wire, err := proto.MarshalOptions{Deterministic: true}.Marshal(operation)
	if err != nil {
		return Stub{}, api.Refuse(api.Code_INVALID, "", "the request holds text that is not valid UTF-8")
	}
	hash := fnv.New64a()
	hash.Write([]byte(operation.ProtoReflect().Descriptor().Name()))
	hash.Write(wire)
	return Stub{id, int64(hash.Sum64())}, nil
}

// A Book holds the receipts of one transaction. Two transactions that run one operation at once both
// write its receipt, so the primary key fails one of them, and its retry finds the other's answer.
type Book struct {
	known        map[uuid.UUID]realm.Receipt
	written      []*realm.Receipt
	horizon, now time.Time
}

// Open queues the reading of these operations' receipts. The book is ready once the batch has run.
func Open(batch *pgx.Batch, ids []uuid.UUID) *Book {
	book := &Book{known: make(map[uuid.UUID]realm.Receipt, len(ids))}
	if len(ids) == 0 {
		return book
	}
	plain := make([][16]byte, len(ids))
	for i, id := range ids {
		plain[i] = id
	}
	// Locking writes, so a replay's COMMIT waits until a synchronous standby has the receipt too.
	table.Select(batch, func(receipt *realm.Receipt) { book.known[receipt.ID] = *receipt },
		`WHERE id = ANY($1) FOR KEY SHARE`, plain)
	// Read second: a receipt that was pruned by now lies behind this horizon.
	batch.Queue(`SELECT to_timestamp(value / 1000.0), now() FROM realm.counters WHERE name = $1`, realm.ReceiptHorizon).
		QueryRow(func(row pgx.Row) error { return row.Scan(&book.horizon, &book.now) })
	return book
}

// Find returns an operation's first answer, if it has one. A refusal means that it must not run.
func (b *Book) Find(stub Stub) (answer []byte, found bool, refusal *api.Refusal) {
	receipt, found := b.known[stub.ID]
	created := time.Unix(stub.ID.Time().UnixTime())
	switch {
	case found && receipt.Fingerprint == stub.fingerprint:
		return receipt.Answer, true, nil
	case found:
		refusal = api.Refuse(api.Code_OPERATION_REUSED, "operation", "was already used for another request")
	case created.Before(b.horizon):
		refusal = api.Refuse(api.Code_EXPIRED, "operation", "is older than any receipt, so whether it ran is unknown")
	case created.After(b.now.Add(maxClockLead)):
		refusal = api.Refuse(api.Code_INVALID, "operation", "is dated more than a day ahead: check the caller's clock")
	}
	return nil, false, refusal
}

// Record notes an operation's answer.
func (b *Book) Record(stub Stub, answer []byte) {
	receipt := &realm.Receipt{ID: stub.ID, Fingerprint: stub.fingerprint, Answer: answer}
	b.known[stub.ID] = *receipt
	b.written = append(b.written, receipt)
}

// Write queues the insertion of what was recorded.
func (b *Book) Write(batch *pgx.Batch) { table.Insert(batch, b.written) }
