// Package receipts makes operations happen once. An operation's answer is written in the
// transaction that does its work, and a resend gets that answer back.
package receipts

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"math"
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

// An OperationID identifies an operation. Its fingerprint tells a resend from another request that reuses the UUID.
type OperationID struct {
	UUID        uuid.UUID
	fingerprint int64
}

// Identify reads an operation's id, and fingerprints the rest.
func Identify(operation api.Operation) (OperationID, *api.Refusal) {
	id, refusal := api.ParseOperation(operation.GetOperation())
	if refusal != nil {
		return OperationID{}, refusal
	}
	wire, err := proto.MarshalOptions{Deterministic: true}.Marshal(operation)
	if err != nil {
		return OperationID{}, api.Refuse(api.Code_INVALID, "", "the request holds text that is not valid UTF-8")
	}
	hash := fnv.New64a()
	hash.Write([]byte(operation.ProtoReflect().Descriptor().Name()))
	hash.Write(wire)
	return OperationID{id, int64(hash.Sum64())}, nil
}

// OfTicket identifies a request of a round that runs in another database, where the round's cursor cannot make it happen once.
// Its id sorts after every UUIDv7, so its receipt is never pruned: it is kept until ForgetHosts.
func OfTicket(host int64, ticket uint64) OperationID {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[8:], ticket)
	binary.BigEndian.PutUint64(id[1:], uint64(host)) // A ticket leaves its first byte free.
	id[0] = ticketMark
	return OperationID{UUID: id}
}

const ticketMark = 0xff

// ForgetHosts returns the statements that delete the receipts of some hosts' tickets.
func ForgetHosts(hosts []int64) *pgx.Batch {
	batch := &pgx.Batch{}
	for _, host := range hosts {
		batch.Queue(`DELETE FROM realm.receipts WHERE id BETWEEN $1 AND $2`, OfTicket(host, 0).UUID, OfTicket(host, math.MaxUint64).UUID)
	}
	return batch
}

// A Set holds the receipts of one transaction. Two transactions that run one operation at once both
// write its receipt, so the primary key fails one of them, and its retry finds the other's answer.
type Set struct {
	known        map[uuid.UUID]realm.Receipt
	written      []*realm.Receipt
	horizon, now time.Time
}

// Open queues the reading of these operations' receipts. The set is ready once the batch has run.
func Open(batch *pgx.Batch, ids []uuid.UUID) *Set {
	set := &Set{known: make(map[uuid.UUID]realm.Receipt, len(ids))}
	if len(ids) == 0 {
		return set
	}
	plain := make([][16]byte, len(ids))
	for i, id := range ids {
		plain[i] = id
	}
	// Locking writes, so a replay's COMMIT waits until a synchronous standby has the receipt too.
	table.Select(batch, func(receipt *realm.Receipt) { set.known[receipt.ID] = *receipt },
		`WHERE id = ANY($1) FOR KEY SHARE`, plain)
	// Read second: a receipt that was pruned by now is older than this horizon.
	batch.Queue(`SELECT to_timestamp(value / 1000.0), now() FROM realm.counters WHERE name = $1`, realm.ReceiptHorizon).
		QueryRow(func(row pgx.Row) error { return row.Scan(&set.horizon, &set.now) })
	return set
}

// Find returns an operation's first answer, for Decode, if it has one. A refusal means that it must not run.
func (s *Set) Find(id OperationID) (answer []byte, found bool, refusal *api.Refusal) {
	receipt, found := s.known[id.UUID]
	created := time.Unix(id.UUID.Time().UnixTime())
	switch {
	case found && receipt.Fingerprint == id.fingerprint:
		return receipt.Answer, true, nil
	case found:
		refusal = api.Refuse(api.Code_OPERATION_REUSED, "operation", "was already used for another request")
	case id.UUID[0] == ticketMark && id.fingerprint == 0:
	case created.Before(s.horizon):
		refusal = api.Refuse(api.Code_EXPIRED, "operation", "is older than any receipt, so whether it ran is unknown")
	case created.After(s.now.Add(maxClockLead)):
		refusal = api.Refuse(api.Code_INVALID, "operation", "is dated more than a day ahead: check the caller's clock")
	}
	return nil, false, refusal
}

// Record notes an operation's answer, or its refusal if that is not nil.
func (s *Set) Record(id OperationID, answer Message, refusal *api.Refusal) error {
	stored, err := encode(answer, refusal)
	if err != nil {
		return err
	}
	receipt := &realm.Receipt{ID: id.UUID, Fingerprint: id.fingerprint, Answer: stored}
	s.known[id.UUID] = *receipt
	s.written = append(s.written, receipt)
	return nil
}

// Write queues the insertion of what was recorded.
func (s *Set) Write(batch *pgx.Batch) { table.Insert(batch, s.written) }

// A Message is an operation's answer.
type Message interface {
	proto.Message
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVT([]byte) error
}

// A receipt holds one of these bytes, and then the answer or the refusal.
const (
	answered byte = iota
	refused
)

func encode(answer Message, refusal *api.Refusal) ([]byte, error) {
	kind := answered
	if refusal != nil {
		kind, answer = refused, refusal
	}
	stored := make([]byte, 1+answer.SizeVT())
	stored[0] = kind
	_, err := answer.MarshalToSizedBufferVT(stored[1:])
	return stored, err
}

// Decode fills in answer from a receipt, or returns the refusal that the receipt holds.
func Decode(stored []byte, answer Message) (*api.Refusal, error) {
	if encoded, ok := bytes.CutPrefix(stored, []byte{refused}); ok {
		refusal := &api.Refusal{}
		return refusal, refusal.UnmarshalVT(encoded)
	}
	// v0.1.0 stored an api.Answer from the queue with no first byte. No encoded message starts with 0 or 1.
	return nil, answer.UnmarshalVT(bytes.TrimPrefix(stored, []byte{answered}))
}
