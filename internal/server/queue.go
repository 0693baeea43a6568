package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/writebehind"
)

type outcomes = []writebehind.Outcome[realm.Outcome]

var errUnreachable = errors.New("the database is unreachable or takes no writes, so nothing can be claimed")

// submit queues work. Its error is no answer: the caller is to send the work again.
func (s *Server) submit(work realm.Work, keys []int64, done func(realm.Outcome)) (writebehind.Ticket, error) {
	set := writebehind.Set[realm.Work, realm.Outcome]{Kind: kindOf(work), Keys: keys, Bytes: footprint(work), Work: work, Done: done}
	if round := work.Round; round != nil {
		s.rounds.Store(round, nil)
		set.Host, set.Done = round.Host, func(outcome realm.Outcome) { s.rounds.Delete(round); done(outcome) }
	} else if saves := work.Saves(); len(saves) > 0 {
		set.Host = saves[0].Host
	} else if claim := work.GetClaim(); claim != nil {
		if set.Host = claim.Host; s.turnsAway(claim) {
			return writebehind.Ticket{}, errUnreachable
		}
	}
	ticket, err := s.queue.Submit(set)
	if err != nil {
		s.rounds.Delete(work.Round)
	}
	if errors.Is(err, writebehind.ErrFull) {
		s.metrics.full.Inc()
	}
	return ticket, err
}

// turnsAway reports whether a claim needs a database that is unreachable. Any but a world's or an edit may be a login.
func (s *Server) turnsAway(claim *api.ClaimRequest) bool {
	return s.db.Reachable() != nil || claim.World == "" && !claim.ForEdit && s.db.Accounts().Reachable() != nil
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

// maxFootprint keeps a huge round from having to wait for an empty queue, which a busy node never has.
const maxFootprint = 64 << 20

// footprint estimates the memory that work holds. Small messages take far more than their size on the wire.
func footprint(work realm.Work) int {
	if work.Round != nil {
		bytes := work.Round.Staging()
		for _, step := range slices.Concat(work.Round.Saves, work.Round.Requests) {
			bytes += footprint(step.Work)
		}
		return min(bytes, maxFootprint)
	}
	const perMessage = 128
	messages := 4 + 2*len(work.GetTransfer().GetMoves()) + len(work.GetCreateCharacter().GetData().GetItems())
	for _, save := range work.Saves() {
		messages += len(save.GetData().GetItems())
		for _, m := range api.Maps {
			messages += m.Len(save.GetData())
		}
	}
	return work.SizeVT() + messages*perMessage
}

// queueStore presents the realm's store to the queue.
type queueStore struct{ *Server }

func (q queueStore) Commit(ctx context.Context, batch []realm.Work) (_ outcomes, err error) {
	defer q.explain(&err)
	defer repo.CatchPanic(&err)
	decided, err := q.store.Commit(ctx, batch)
	return q.report(batch, decided, err)
}

func (q queueStore) Abandon(ctx context.Context, batch []realm.Work, stuck []int64) (_ outcomes, err error) {
	defer q.explain(&err)
	defer repo.CatchPanic(&err)
	decided, err := q.store.Abandon(ctx, batch, stuck)
	return q.report(batch, decided, err)
}

func (q queueStore) Load(ctx context.Context, batch []realm.Work) (_ outcomes, err error) {
	defer q.explain(&err)
	defer repo.CatchPanic(&err)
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
		case outcome.Reply != nil:
			results[i].Answer = outcome
			q.metrics.committed(batch[i].Round, outcome.Reply)
		case outcome.Answer != nil:
			results[i].Answer = outcome
			q.metrics.answered(kindOf(batch[i]), outcome.Answer)
		case outcome.Behind:
			results[i].Retry = writebehind.ErrBehind
		default:
			results[i].Retry, results[i].Stuck = cmp.Or(outcome.Cause, realm.ErrLocked), outcome.Stuck
		}
	}
	return results, nil
}

// explain tells the queue whether an error is an outage.
func (q queueStore) explain(err *error) {
	if bug, ok := errors.AsType[*repo.Panic](*err); ok {
		q.log.Error("a batch panicked", "panic", bug.Value, "stack", bug.Stack)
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

// backlog is the queue's, with the keys that rounds have stopped waiting for.
func (s *Server) backlog() writebehind.Backlog {
	backlog := s.queue.Backlog()
	for i := range backlog.Retrying {
		keys := s.withKeysOfRounds(backlog.Retrying[i].Keys)
		backlog.Retrying[i].Keys = keys[:min(len(keys), api.DefaultPageSize)]
	}
	for _, stuck := range s.store.Stuck.List() {
		if backlog.RetryingSets++; len(backlog.Retrying) < api.DefaultPageSize {
			backlog.Retrying = append(backlog.Retrying, writebehind.Retry{Keys: []int64{stuck.Key}, Attempts: stuck.Attempts, Since: stuck.Since, Err: stuck.Err})
		}
	}
	return backlog
}

// withKeysOfRounds replaces the key that orders a round by those that it writes.
func (s *Server) withKeysOfRounds(queued []int64) []int64 {
	keys := slices.DeleteFunc(slices.Clone(queued), func(key int64) bool { return key < 0 })
	for queuedRound := range s.rounds.Range {
		if round := queuedRound.(*realm.Round); slices.Contains(queued, -round.Host) {
			for _, step := range slices.Concat(round.Saves, round.Requests) {
				if !step.IsRead() {
					keys = append(keys, step.Keys()...)
				}
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
