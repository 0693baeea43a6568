package realm

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nexus/nexus/api"
)

const (
	// stuckAfter is how long rounds wait for a key.
	stuckAfter = 2 * time.Second
	// A key that has not been seen in trouble for this long may have been free since, on another node.
	waitMemory  = 1500 * time.Millisecond
	stuckMemory = failureRest + waitMemory
	// failureRest is how long a save that has failed its round is left out of the next ones. Finding it again takes many attempts.
	failureRest = 3 * time.Second
)

// A StuckKey is one that this node's rounds keep finding locked, or cannot write.
type StuckKey struct {
	Key      int64
	Attempts int
	Since    time.Time
	Err      error
	latest   time.Time
	reported int64 // the host whose save of it OnLeftOut last heard of
}

func (k StuckKey) isOverdue() bool { return k.latest.Sub(k.Since) >= stuckAfter }

func (k StuckKey) isForgotten() bool {
	quiet := time.Since(k.latest)
	return quiet > stuckMemory || quiet > waitMemory && !k.isOverdue()
}

// StuckKeys remembers trouble from one round to the next, so that only the first waits for it.
type StuckKeys struct {
	// OnLeftOut, if set, hears of a host's first round that goes on without its save of a stuck key, before that commits.
	OnLeftOut func(host, key int64)

	mu   sync.Mutex
	keys map[int64]StuckKey
}

// note records a key's trouble, and reports whether it has lasted too long to wait for.
func (s *StuckKeys) note(key int64, err error) (overdue bool) {
	return s.noteFailure(key, err, time.Now())
}

// noteFailure is note for trouble that began before it was traced to the key.
func (s *StuckKeys) noteFailure(key int64, err error, since time.Time) (overdue bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stuck := s.keys[key]
	if stuck.isForgotten() {
		stuck = StuckKey{Key: key, Since: since}
	}
	stuck.Attempts, stuck.Err, stuck.latest = stuck.Attempts+1, err, time.Now()
	if s.keys == nil {
		s.keys = map[int64]StuckKey{}
	}
	s.keys[key] = stuck
	return stuck.isOverdue()
}

func (s *StuckKeys) reportLeftOut(host, key int64) {
	s.mu.Lock()
	stuck, known := s.keys[key]
	isNews := stuck.reported != host
	if stuck.reported = host; known {
		s.keys[key] = stuck
	}
	s.mu.Unlock()
	if isNews && s.OnLeftOut != nil {
		s.OnLeftOut(host, key)
	}
}

func (s *StuckKeys) isOverdue(key int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	stuck := s.keys[key]
	return !stuck.isForgotten() && stuck.isOverdue()
}

// leaveOutFailing marks the round's saves that have just failed in another.
func (s *StuckKeys) leaveOutFailing(r *Round) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; len(s.keys) > 0 && i < len(r.Saves); i++ {
		if stuck := s.keys[r.Saves[i].GetSave().Key]; !errors.Is(stuck.Err, ErrLocked) && time.Since(stuck.latest) < failureRest {
			r.Saves[i].failure = stuck.Err
		}
	}
}

// clear forgets the keys that a round has written.
func (s *StuckKeys) clear(r *Round, reply *api.SyncResponse) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.keys) == 0 {
		return
	}
	for _, key := range r.SavedKeys() {
		if !slices.ContainsFunc(reply.Unsaved, func(answer *api.Answer) bool { return answer.Key == key && answer.Later }) {
			delete(s.keys, key)
		}
	}
	for i, step := range r.Requests {
		if answer := reply.Answers[i]; !step.Afterwards && !answer.Later && answer.Refusal.GetCode() != api.Code_BUSY {
			for _, key := range step.keys {
				delete(s.keys, key)
			}
		}
	}
}

// List returns the keys that rounds have stopped waiting for, longest stuck first.
func (s *StuckKeys) List() []StuckKey {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.keys, func(_ int64, stuck StuckKey) bool { return stuck.isForgotten() })
	overdue := slices.DeleteFunc(slices.Collect(maps.Values(s.keys)), func(stuck StuckKey) bool { return !stuck.isOverdue() })
	slices.SortFunc(overdue, func(a, b StuckKey) int { return a.Since.Compare(b.Since) })
	return overdue
}
