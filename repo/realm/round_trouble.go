package realm

import (
	"context"
	"errors"
	"slices"
	"sort"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
)

// A round's saves commit together, so trouble with one key would hold up all of its host's. Here it is kept from doing that.

// triesAtLocks is how often a round may find a key locked before it queues for its locks. Among thousands of keys, one may always be.
const triesAtLocks = 2

var errRehearsed = errors.New("the transaction would have committed")

// commitRoundAlone is Commit for a round that has a batch to itself, as any does that keeps failing.
func (s *Store) commitRoundAlone(ctx context.Context, work Work) (Outcome, error) {
	r := work.Round
	attempt := &commit{store: s, db: s.db.Workers()}
	if r.metLocks >= triesAtLocks {
		r.metLocks = 0 // If this fails, the next attempt finds out which key is at fault.
		attempt.queueFor = slices.DeleteFunc(r.SavedKeys(), s.Stuck.isOverdue)
	}
	for began := time.Now(); ; attempt = (&commit{store: s, db: s.db.Workers()}) {
		outcomes, err := attempt.run(ctx, []Work{work})
		switch {
		case err == nil:
			return outcomes[0], nil
		case attempt.queueFor != nil && repo.CodeOf(err) == repo.Contention:
			return Outcome{Stuck: -r.Host}, nil
		case time.Since(began) > stuckAfter || !s.setCulpritAside(ctx, r, err):
			return Outcome{}, err
		}
	}
}

// SavedKeys returns the keys that the round saves, in order.
func (r *Round) SavedKeys() []int64 {
	keys := make([]int64, len(r.Saves))
	for i, step := range r.Saves {
		keys[i] = step.GetSave().Key
	}
	return keys
}

// setCulpritAside looks for the step that has made a round fail, and reports whether the round may now pass without it.
func (s *Store) setCulpritAside(ctx context.Context, r *Round, failure error) bool {
	if r.failingSince.IsZero() {
		r.failingSince = time.Now()
	}
	code := repo.CodeOf(failure)
	// Trouble that may pass by itself gets its time first, since a save that is left out is no longer at one moment with the others.
	patient := code != repo.Duplicate && time.Since(r.failingSince) < stuckAfter && !slices.ContainsFunc(r.SavedKeys(), s.Stuck.isOverdue)
	if patient || code == repo.Unavailable || code == repo.OutcomeUnknown || s.db.Reachable() != nil {
		return false
	}
	steps := slices.Concat(r.Saves, r.Requests)
	inconclusive := false
	passing := sort.Search(len(steps)+1, func(count int) bool {
		err := s.rehearse(ctx, r, count)
		if inconclusive = inconclusive || errors.Is(err, ErrLocked) || repo.CodeOf(err) == repo.Unavailable; err != nil {
			failure, code = err, repo.CodeOf(err)
		}
		return err != nil
	}) - 1
	if inconclusive || passing < 0 || passing == len(steps) {
		return false
	}
	switch culprit := steps[passing]; {
	case culprit.GetSave() != nil:
		culprit.failure = failure
		s.Stuck.noteFailure(culprit.GetSave().Key, failure, r.failingSince)
	case code == repo.Duplicate && passing > len(r.Saves): // It clashes with an earlier request, which the next round will see.
		culprit.failure = failure
	default:
		culprit.refusal = api.Refuse(api.Code_BUSY, "", "the database would not write this request: ask again later")
	}
	return true
}

// rehearse writes a round's first steps, and rolls them back.
func (s *Store) rehearse(ctx context.Context, r *Round, steps int) error {
	part := *r
	part.Saves, part.Requests = r.Saves[:min(steps, len(r.Saves))], r.Requests[:max(steps-len(r.Saves), 0)]
	attempt := &commit{store: s, db: s.db.Workers(), rehearsal: true}
	switch _, err := attempt.run(ctx, []Work{{Round: &part}}); {
	case !errors.Is(err, errRehearsed):
		return err
	case attempt.outcomes[0].Reply == nil:
		return ErrLocked
	}
	return nil
}
