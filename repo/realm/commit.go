package realm

import (
	"cmp"
	"context"
	"errors"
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
		// A round that has to queue for its locks goes alone, so that no other work waits with it.
		if first := batch[0].Round; first != nil && (len(batch) == 1 || first.metLocks >= triesAtLocks) {
			outcomes := slices.Repeat([]Outcome{{Behind: true}}, len(batch))
			var err error
			outcomes[0], err = s.commitRoundAlone(ctx, batch[0])
			return outcomes, err
		}
		return (&commit{store: s, db: s.db.Workers()}).run(ctx, batch)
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
		return (&commit{store: s, db: s.db.Workers(), abandonFor: heldUpBy}).run(ctx, batch)
	})
}

// A commit is one attempt at a batch.
type commit struct {
	*rules.Workspace
	store      *Store
	db         *repo.DB            // the share of the store's pool to use
	abandonFor map[uuid.UUID]int64 // if set, the key that has held up each operation
	queueFor   []int64             // keys whose locks it waits for, briefly
	rehearsal  bool                // it only finds out whether the batch can be written

	receipts *receipts.Set
	rounds   roundRows
	outcomes []Outcome
	heldBack map[int64]bool // keys of the work that must be tried again
	booked   booking
	logouts  history.Logouts // whose history points are to be saved, once the transaction has committed
}

func (c *commit) run(ctx context.Context, batch []Work) ([]Outcome, error) {
	c.outcomes, c.heldBack = make([]Outcome, 0, len(batch)), map[int64]bool{}
	err := c.db.Pipeline(ctx, repo.Writing, func(sender repo.Sender) (_ *pgx.Batch, err error) {
		defer repo.CatchPanic(&err)
		if c.queueFor != nil {
			locks := &pgx.Batch{}
			locks.Queue(`SELECT FROM realm.keys WHERE id = ANY($1) ORDER BY id`+string(waitForLocks), c.queueFor)
			if err := sender.Send(locks); err != nil {
				return nil, err
			}
		}
		writes, err := c.decide(c.open(ctx, sender, batch), batch)
		if c.rehearsal && err == nil {
			writes.Queue(`SET CONSTRAINTS ALL IMMEDIATE`)
			return nil, cmp.Or(sender.Send(writes), errRehearsed)
		}
		return writes, err
	})
	if c.booked.cancelIf(err); errors.Is(err, errCursorAhead) {
		return nil, c.db.MarkRewound(ctx)
	} else if err != nil {
		return nil, err
	}
	c.store.History.Queue(c.logouts)
	for i, outcome := range c.outcomes {
		if outcome.Reply != nil {
			c.store.Stuck.clear(batch[i].Round, outcome.Reply)
		}
	}
	return c.outcomes, nil
}

// open locks a batch's keys and cursors, and reads what it is likely to need.
func (c *commit) open(ctx context.Context, sender repo.Sender, batch []Work) *source {
	var requests []*api.Request
	var operations []uuid.UUID
	var hosts []int64
	for _, work := range batch {
		if work.hasReceipt() {
			operations = append(operations, work.operation.UUID)
		}
		if r := work.Round; r != nil {
			hosts = append(hosts, r.Host)
			for _, step := range slices.Concat(r.Saves, r.Requests) {
				if step.refusal == nil && !step.Afterwards {
					requests = append(requests, step.Request)
				}
			}
		} else if c.abandonFor == nil {
			requests = append(requests, work.Request)
		}
	}
	var source *source
	c.Workspace, source = c.store.newWorkspace(ctx, sender, skipLocked, len(requests))
	// Receipts are read once the keys are locked, so that they show what the last holder did.
	source.afterLocks = func(batch *pgx.Batch) {
		c.receipts = receipts.Open(batch, operations)
		c.rounds.lock(batch, hosts)
	}
	c.Prefetch(requests, hosts...)
	return source
}

// decide returns the statements that write a batch's changes, and then load what it has claimed.
func (c *commit) decide(source *source, batch []Work) (*pgx.Batch, error) {
	for _, work := range batch {
		outcome, err := Outcome{Behind: c.mustWait(work)}, c.Err()
		if !outcome.Behind && err == nil {
			outcome, err = c.answer(work)
		}
		if err := cmp.Or(c.Err(), err); err != nil {
			return nil, err
		}
		if outcome.Answer == nil {
			c.booked.cancel(work.Room)
		}
		if outcome.Answer == nil || work.Round != nil { // A host's next round is a resend, which must find this one stored.
			for _, key := range work.Keys() {
				c.heldBack[key] = true
			}
		}
		c.outcomes = append(c.outcomes, outcome)
	}
	// Only now are the balances final. A key can be claimed, changed and claimed again in one batch.
	claimed := newLoader(whole)
	for i, outcome := range c.outcomes {
		addComponentEffects(batch[i], outcome)
		c.loadIfClaimed(claimed, outcome.Answer)
		for _, answer := range outcome.Reply.GetAnswers() {
			c.loadIfClaimed(claimed, answer)
		}
	}
	writes := source.writes(c.Workspace)
	c.receipts.Write(writes)
	c.rounds.write(writes)
	claimed.queue(writes)
	c.logouts.Add(writes, c.Workspace, claimed.snapshots)
	return writes, nil
}

func (c *commit) loadIfClaimed(loader *loader, answer *api.Answer) {
	if answer.GetEpoch() == 0 {
		return
	}
	if key := c.Key(answer.Key); key != nil {
		answer.Snapshot = loader.add(key)
	} else { // The same batch has released and deleted it.
		answer.Refusal, answer.Key, answer.Epoch = c.CheckClaim(answer.Key, 0, answer.Epoch), 0, 0
	}
}

func (c *commit) mustWait(work Work) bool {
	return c.booked.isFull() && work.GetClaim() != nil ||
		work.Round != nil && work.Round.metLocks >= triesAtLocks && len(c.outcomes) > 0 ||
		len(c.heldBack) > 0 && slices.ContainsFunc(work.Keys(), func(key int64) bool { return c.heldBack[key] })
}

// answer decides one request, or finds its first answer.
func (c *commit) answer(work Work) (Outcome, error) {
	switch claim := work.GetClaim(); {
	case work.Round != nil:
		return c.answerRound(work)
	case !work.hasReceipt():
		return c.decideAnew(work), nil
	case claim != nil && !c.booked.take(work.Room, c.Key(claim.Target())):
		return Outcome{Answer: &api.Answer{Later: true}}, nil
	}
	switch stored, found, refusal := c.receipts.Find(work.operation); {
	case refusal != nil:
		return refused(refusal), nil
	case found:
		answer := &api.Answer{}
		if refusal, err := receipts.Decode(stored, answer); refusal != nil {
			return refused(refusal), err
		} else if err != nil || answer.Epoch == 0 {
			return Outcome{Answer: answer}, err
		}
		return c.claimedAgain(answer, work.GetClaim().Host), nil
	}
	outcome := c.decideAnew(work)
	if outcome.Answer == nil {
		return outcome, nil
	}
	return outcome, c.receipts.Record(work.operation, outcome.Answer, forReceipt(outcome.Answer.Refusal))
}

// claimedAgain repeats the answer to a claim, unless the claim has ended since.
func (c *commit) claimedAgain(answer *api.Answer, host int64) Outcome {
	return c.try(func() (*api.Answer, *api.Refusal) { return answer, c.CheckClaim(answer.Key, host, answer.Epoch) })
}

func refused(refusal *api.Refusal) Outcome { return Outcome{Answer: &api.Answer{Refusal: refusal}} }

func busy(key int64) *api.Refusal {
	return api.RefuseKey(api.Code_BUSY, key, "one of the transfer's keys is held up: try a new transfer later")
}

func (c *commit) decideAnew(work Work) Outcome {
	if c.abandonFor != nil {
		return refused(busy(c.abandonFor[work.operation.UUID]))
	}
	c.Meter = &meter{limits: &c.store.messageLimits}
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
		return refused(refusal)
	}
	return Outcome{Answer: answer}
}
