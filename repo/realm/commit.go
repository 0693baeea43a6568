package realm

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/history"
	"github.com/nexus/nexus/repo/internal/receipts"
)

// Commit applies a batch in order, and returns an outcome for each request.
// After an error it may have committed or not, and running it again is safe.
func (s *Store) Commit(ctx context.Context, batch []Work) ([]Outcome, error) {
	return s.route(ctx, batch, func(s *Store, ctx context.Context, batch []Work) ([]Outcome, error) {
		return (&commit{store: s}).run(ctx, batch)
	})
}

// Abandon refuses transfers as busy. It does so with a receipt, since an earlier
// attempt may have committed, and a resend to another node must not run.
func (s *Store) Abandon(ctx context.Context, batch []Work, stuck []int64) ([]Outcome, error) {
	heldUpBy := make(map[uuid.UUID]int64, len(batch))
	for i, work := range batch {
		heldUpBy[work.operation.UUID] = stuck[i]
	}
	return s.route(ctx, batch, func(s *Store, ctx context.Context, batch []Work) ([]Outcome, error) {
		return (&commit{store: s, abandonFor: heldUpBy}).run(ctx, batch)
	})
}

// A commit is one attempt at a batch.
type commit struct {
	*rules.Workspace
	store        *Store
	abandonFor   map[uuid.UUID]int64 // if set, the key that has held up each operation
	receipts     *receipts.Set
	outcomes     []Outcome
	heldBack     map[int64]bool // keys of the requests that must be tried again
	claimedBytes int
	logouts      history.Logouts // whose history points are to be saved, once the transaction has committed
}

func (c *commit) run(ctx context.Context, batch []Work) ([]Outcome, error) {
	c.outcomes, c.heldBack = make([]Outcome, 0, len(batch)), map[int64]bool{}
	err := c.store.db.Workers().Pipeline(ctx, repo.Writing, func(sender repo.Sender) (*pgx.Batch, error) {
		var source *source
		c.Workspace, source = c.store.newWorkspace(ctx, sender, skipLocked, len(batch))
		return c.decide(source, batch)
	})
	if err != nil {
		return nil, err
	}
	c.store.History.Queue(c.logouts)
	return c.outcomes, nil
}

// decide returns the statements that write a batch's changes, and then load what it has claimed.
func (c *commit) decide(source *source, batch []Work) (*pgx.Batch, error) {
	var requests []*api.Request
	var operations []uuid.UUID
	for _, work := range batch {
		if c.abandonFor == nil {
			requests = append(requests, work.Request)
		}
		if work.hasReceipt() {
			operations = append(operations, work.operation.UUID)
		}
	}
	// Receipts are read once the keys are locked, so that they show what the last holder did.
	source.afterLocks = func(batch *pgx.Batch) { c.receipts = receipts.Open(batch, operations) }
	c.Prefetch(requests)

	for _, work := range batch {
		outcome := Outcome{Behind: c.mustWait(work)}
		var err error
		if !outcome.Behind {
			outcome, err = c.answer(work)
		}
		if err := cmp.Or(c.Err(), err); err != nil {
			return nil, err
		}
		if outcome.Answer == nil {
			for _, key := range work.Keys() {
				c.heldBack[key] = true
			}
		} else if outcome.Answer.Epoch != 0 {
			c.claimedBytes += loadedBytes(c.Key(outcome.Answer.Key))
		}
		c.outcomes = append(c.outcomes, outcome)
	}
	// Only now are the balances final. A key can be claimed, changed and claimed again in one batch.
	claimed := newLoader(whole)
	for _, outcome := range c.outcomes {
		if outcome.Answer.GetEpoch() != 0 {
			outcome.Answer.Snapshot = claimed.add(c.Key(outcome.Answer.Key))
		}
	}
	writes := source.writes(c.Workspace)
	c.receipts.Write(writes)
	claimed.queue(writes)
	c.logouts.Add(writes, c.Sessions, claimed.snapshots)
	return writes, nil
}

func (c *commit) mustWait(work Work) bool {
	return c.claimedBytes >= maxLoadedBytes && work.GetClaim() != nil ||
		len(c.heldBack) > 0 && slices.ContainsFunc(work.Keys(), func(key int64) bool { return c.heldBack[key] })
}

// answer decides one request, or finds its first answer.
func (c *commit) answer(work Work) (Outcome, error) {
	if !work.hasReceipt() {
		return c.decideAnew(work), nil
	}
	switch stored, found, refusal := c.receipts.Find(work.operation); {
	case refusal != nil:
		return Outcome{Answer: &api.Answer{Refusal: refusal}}, nil
	case found:
		answer := &api.Answer{}
		if refusal, err := receipts.Decode(stored, answer); refusal != nil {
			return Outcome{Answer: &api.Answer{Refusal: refusal}}, err
		} else if err != nil || answer.Epoch == 0 {
			return Outcome{Answer: answer}, err
		}
		return c.try(func() (*api.Answer, *api.Refusal) {
			return answer, c.CheckClaim(answer.Key, work.GetClaim().Host, answer.Epoch)
		}), nil
	}
	outcome := c.decideAnew(work)
	if outcome.Answer == nil {
		return outcome, nil
	}
	return outcome, c.receipts.Record(work.operation, outcome.Answer, forReceipt(outcome.Answer.Refusal))
}

func (c *commit) decideAnew(work Work) Outcome {
	if c.abandonFor != nil {
		refusal := api.RefuseKey(api.Code_BUSY, c.abandonFor[work.operation.UUID], "one of the transfer's keys is held up: try a new transfer later")
		return Outcome{Answer: &api.Answer{Refusal: refusal}}
	}
	return c.try(func() (*api.Answer, *api.Refusal) { return c.Decide(work.operation.UUID, work.Request) })
}

// forReceipt leaves out a suspension's reason, since erasing the account could not find it there.
func forReceipt(refusal *api.Refusal) *api.Refusal {
	if refusal.GetCode() == api.Code_ACCOUNT_SUSPENDED {
		return api.RefuseKey(refusal.Code, refusal.Key, "the account is suspended")
	}
	return refusal
}

func (c *commit) try(decide func() (*api.Answer, *api.Refusal)) Outcome {
	var answer *api.Answer
	refusal, lockedKey := c.Try(func() (refusal *api.Refusal) {
		answer, refusal = decide()
		return refusal
	})
	switch {
	case lockedKey != 0:
		return Outcome{Stuck: lockedKey}
	case refusal != nil:
		return Outcome{Answer: &api.Answer{Refusal: refusal}}
	}
	return Outcome{Answer: answer}
}
