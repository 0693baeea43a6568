package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/writebehind"
)

type outcomes = []writebehind.Outcome[*api.Answer]

var errUnreachable = errors.New("the database is unreachable or takes no writes, so nothing can be claimed")

// submit queues work. Its error is no answer: the caller is to send the work again.
func (s *Server) submit(work realm.Work, keys []int64, done func(*api.Answer)) (writebehind.Ticket, error) {
	set := writebehind.Set[realm.Work, *api.Answer]{Kind: kindOf(work), Keys: keys, Bytes: footprint(work), Work: work, Done: done}
	if saves := work.Saves(); len(saves) > 0 {
		set.Host = saves[0].Host
	} else if claim := work.GetClaim(); claim != nil {
		if set.Host = claim.Host; s.turnsAway(claim) {
			return writebehind.Ticket{}, errUnreachable
		}
	}
	ticket, err := s.queue.Submit(set)
	if errors.Is(err, writebehind.ErrFull) {
		s.metrics.full.Inc()
	}
	return ticket, err
}

// turnsAway reports whether a claim needs a database that is unreachable. Any but a world's may be a character's.
func (s *Server) turnsAway(claim *api.ClaimRequest) bool {
	return claim != nil && (s.db.Reachable() != nil || claim.World == "" && s.db.Accounts().Reachable() != nil)
}

func kindOf(work realm.Work) writebehind.Kind {
	switch {
	case work.GetSave() != nil:
		return writebehind.Save
	case work.GetTransfer() != nil:
		return writebehind.Transfer
	case work.IsRead():
		return writebehind.Load
	}
	return writebehind.Change
}

// footprint estimates the memory that work holds. Small messages take far more than their size on the wire.
func footprint(work realm.Work) int {
	const perMessage = 128
	messages := 4 + 2*len(work.GetTransfer().GetMoves()) + len(work.GetCreateCharacter().GetData().GetItems())
	for _, save := range work.Saves() {
		messages += len(save.Data.GetItems())
		for _, m := range api.Maps {
			messages += m.Len(save.Data)
		}
	}
	return work.SizeVT() + messages*perMessage
}

// queueStore presents the realm's store to the queue.
type queueStore struct{ *Server }

func (q queueStore) Commit(ctx context.Context, batch []realm.Work) (_ outcomes, err error) {
	defer q.explain(&err)
	decided, err := q.store.Commit(ctx, batch)
	return q.report(batch, decided, err)
}

func (q queueStore) Abandon(ctx context.Context, batch []realm.Work, stuck []int64) (_ outcomes, err error) {
	defer q.explain(&err)
	decided, err := q.store.Abandon(ctx, batch, stuck)
	return q.report(batch, decided, err)
}

func (q queueStore) Load(ctx context.Context, batch []realm.Work) (_ outcomes, err error) {
	defer q.explain(&err)
	decided, err := q.store.Load(ctx, batch)
	return q.report(batch, decided, err)
}

func (queueStore) Merge(waiting, arriving realm.Work) (realm.Work, int, bool) {
	merged, ok := realm.Merge(waiting, arriving)
	if !ok {
		return merged, 0, false
	}
	return merged, footprint(merged), true
}

func (q queueStore) report(batch []realm.Work, decided []realm.Outcome, err error) (outcomes, error) {
	if err != nil {
		return nil, err
	}
	results := make(outcomes, len(decided))
	for i, outcome := range decided {
		switch {
		case outcome.Answer != nil:
			results[i].Answer = outcome.Answer
			q.metrics.answered(kindOf(batch[i]), outcome.Answer.Refusal)
		case outcome.Behind:
			results[i].Retry = writebehind.ErrBehind
		default:
			results[i].Retry, results[i].Stuck = cmp.Or(outcome.Cause, realm.ErrLocked), outcome.Stuck
		}
	}
	return results, nil
}

// explain tells the queue whether an error is an outage. It also turns a panic into an error, so that
// a request that meets a bug holds only its own keys, and is not resent to bring down node after node.
func (q queueStore) explain(err *error) {
	if bug := recover(); bug != nil {
		q.log.Error("a batch panicked", "panic", bug, "stack", string(debug.Stack()))
		*err = errors.New("a bug in nexus: see its log")
	}
	if *err == nil {
		return
	}
	if code := repo.CodeOf(*err); code == repo.Unavailable || code == repo.OutcomeUnknown || q.db.Reachable() != nil {
		*err = fmt.Errorf("%w: %w", writebehind.ErrUnavailable, *err)
	}
}

func (s *Server) observe(batch writebehind.Batch) {
	s.metrics.observe(batch)
	// A larger batch is split, and an outage is logged once by the probe.
	if batch.Err != nil && batch.Sets == 1 && !errors.Is(batch.Err, writebehind.ErrUnavailable) && repo.CodeOf(batch.Err) != repo.Duplicate {
		s.warnings.Do(func() { s.log.Warn("a change set failed, and is being retried", "error", batch.Err) })
	}
}
