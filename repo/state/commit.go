package state

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/receipts"
)

// Commit applies a batch in order, and returns an outcome for each request.
// After an error any part of it may have committed, and running it again is safe.
func (s *Store) Commit(ctx context.Context, batch []Work) ([]Outcome, error) {
	return s.route(ctx, batch, (*Store).commit)
}

func (s *Store) commit(ctx context.Context, batch []Work) ([]Outcome, error) {
	c := commit{store: s, outcomes: make([]Outcome, 0, len(batch)), heldBack: map[int64]bool{}}
	for len(batch) > 0 {
		run := slices.IndexFunc(batch, func(work Work) bool { return !work.batches() })
		var err error
		switch run {
		case 0:
			run, err = 1, c.alone(ctx, batch[0])
		case -1:
			run, err = len(batch), c.together(ctx, batch)
		default:
			err = c.together(ctx, batch[:run])
		}
		if err != nil {
			return nil, err
		}
		s.logouts.add(c.logouts)
		batch, c.logouts = batch[run:], nil
	}
	return c.outcomes, nil
}

// Abandon refuses transfers as busy. It does so with a receipt, since an earlier
// attempt may have committed, and a resend to another node must not run.
func (s *Store) Abandon(ctx context.Context, batch []Work, stuck []int64) ([]Outcome, error) {
	heldUpBy := make(map[uuid.UUID]int64, len(batch))
	for i, work := range batch {
		heldUpBy[work.stub.ID] = stuck[i]
	}
	return s.route(ctx, batch, func(s *Store, ctx context.Context, batch []Work) ([]Outcome, error) {
		c := commit{store: s, abandonFor: heldUpBy}
		err := c.together(ctx, batch)
		return c.outcomes, err
	})
}

type commit struct {
	store        *Store
	abandonFor   map[uuid.UUID]int64 // if set, the key that has held up each operation
	outcomes     []Outcome
	heldBack     map[int64]bool // keys of the requests that must be tried again
	claimedBytes int
	logouts      []logout // whose points are to be kept, once the transaction has committed
}

func (c *commit) together(ctx context.Context, batch []Work) error {
	return c.store.db.Workers().Pipeline(ctx, repo.Writing, func(sender repo.Sender) (*pgx.Batch, error) {
		return c.decide(c.store.newUnit(ctx, sender, skipLocked, len(batch)), batch)
	})
}

func (c *commit) alone(ctx context.Context, work Work) error {
	return c.store.db.Workers().TransactOnce(ctx, func(tx repo.Tx) error {
		unit := c.store.newUnit(ctx, tx, skipLocked, 1)
		unit.Tx = tx
		if err := tx.Exec(`SET LOCAL lock_timeout = '100ms'`).Error; err != nil { // a worker must not be kept waiting
			return err
		}
		writes, err := c.decide(unit, []Work{work})
		if err != nil {
			return err
		}
		return tx.Send(writes)
	})
}

// decide returns the statements that write a batch's changes, and then load what it has claimed.
func (c *commit) decide(unit *Unit, batch []Work) (*pgx.Batch, error) {
	var requests []*api.Request
	var operations []uuid.UUID
	for _, work := range batch {
		if c.abandonFor == nil {
			requests = append(requests, work.Request)
		}
		if work.hasReceipt() {
			operations = append(operations, work.stub.ID)
		}
	}
	// Receipts are read once the keys are locked, so that they show what the last holder did.
	var book *receipts.Book
	unit.source.afterLocks = func(batch *pgx.Batch) { book = receipts.Open(batch, operations) }
	unit.Prefetch(requests)

	for _, work := range batch {
		outcome := Outcome{Behind: c.mustWait(work)}
		if !outcome.Behind {
			outcome = c.answer(unit, book, work)
		}
		if err := unit.Err(); err != nil {
			return nil, err
		}
		if outcome.Answer == nil {
			for _, key := range work.Keys() {
				c.heldBack[key] = true
			}
		} else if outcome.Answer.Epoch != 0 {
			c.claimedBytes += loadedBytes(unit.Key(outcome.Answer.Key))
		}
		c.outcomes = append(c.outcomes, outcome)
	}
	// Only now are the balances final. A key can be claimed, changed and claimed again in one batch.
	claimed := newLoader(whole)
	for _, outcome := range c.outcomes[len(c.outcomes)-len(batch):] {
		if outcome.Answer.GetEpoch() != 0 {
			outcome.Answer.Snapshot = claimed.add(unit.Key(outcome.Answer.Key))
		}
	}
	writes := unit.writes()
	book.Write(writes)
	claimed.queue(writes)
	c.noteLogouts(writes, unit.Sessions, claimed)
	return writes, nil
}

func (c *commit) mustWait(work Work) bool {
	return c.claimedBytes >= maxLoadedBytes && work.GetClaim() != nil ||
		len(c.heldBack) > 0 && slices.ContainsFunc(work.Keys(), func(key int64) bool { return c.heldBack[key] })
}

// answer decides one request, or finds its first answer.
func (c *commit) answer(unit *Unit, book *receipts.Book, work Work) Outcome {
	answer := &api.Answer{}
	if work.hasReceipt() {
		switch stored, found, refusal := book.Find(work.stub); {
		case refusal != nil:
			return Outcome{Answer: &api.Answer{Refusal: refusal}}
		case found:
			unit.fail(answer.UnmarshalVT(stored))
			if answer.Epoch == 0 {
				return Outcome{Answer: answer}
			}
			return outcomeOf(unit, answer, func() *api.Refusal { return unit.CheckClaim(answer.Key, work.GetClaim().Host, answer.Epoch) })
		}
	}
	outcome := outcomeOf(unit, answer, func() *api.Refusal {
		if c.abandonFor != nil {
			return api.RefuseKey(api.Code_BUSY, c.abandonFor[work.stub.ID], "one of the transfer's keys is held up: try a new transfer later")
		}
		return unit.run(work, answer)
	})
	if outcome.Answer != nil && work.hasReceipt() {
		stored, err := forReceipt(outcome.Answer).MarshalVT()
		unit.fail(err)
		book.Record(work.stub, stored)
	}
	return outcome
}

// forReceipt leaves out a suspension's reason, since erasing the account could not find it there.
func forReceipt(answer *api.Answer) *api.Answer {
	if refusal := answer.Refusal; refusal.GetCode() == api.Code_ACCOUNT_SUSPENDED {
		return &api.Answer{Refusal: api.RefuseKey(refusal.Code, refusal.Key, "the account is suspended")}
	}
	return answer
}

func outcomeOf(unit *Unit, answer *api.Answer, change func() *api.Refusal) Outcome {
	switch refusal, stuck := unit.Try(change); {
	case stuck != 0:
		return Outcome{Stuck: stuck}
	case refusal != nil:
		return Outcome{Answer: &api.Answer{Refusal: refusal}}
	}
	return Outcome{Answer: answer}
}
