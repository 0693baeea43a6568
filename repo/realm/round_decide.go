package realm

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/internal/bulk"
)

var (
	cursors     = bulk.Of[realm.Cursor]()
	stagedSaves = bulk.Of[realm.StagedSave]()
)

// errCursorAhead ends a batch that has found the database to have gone back in time.
var errCursorAhead = errors.New("a host has a cursor that the database does not know")

// roundRows are the rows that a batch's rounds lock and write, beside what the rules do.
type roundRows struct {
	cursors         map[int64]*realm.Cursor // by host; absent if another transaction has it
	moved           []*realm.Cursor
	staged          []*realm.StagedSave
	unstaged, ended []int64 // hosts
}

func (rows *roundRows) lock(batch *pgx.Batch, hosts []int64) {
	if len(hosts) > 0 {
		rows.cursors = make(map[int64]*realm.Cursor, len(hosts))
		// Locking writes, so even a replay's COMMIT waits until a synchronous standby has the round too.
		cursors.Select(batch, func(cursor *realm.Cursor) { rows.cursors[cursor.HostID] = new(*cursor) }, `WHERE host_id = ANY($1)`+string(skipLocked), hosts)
	}
}

func (rows *roundRows) write(batch *pgx.Batch) {
	cursors.Update(batch, rows.moved)
	if len(rows.unstaged) > 0 {
		batch.Queue(`DELETE FROM realm.staged_saves WHERE host_id = ANY($1)`, rows.unstaged)
	}
	stagedSaves.Insert(batch, rows.staged)
	if len(rows.ended) > 0 {
		batch.Queue(endHosts+`id = ANY($1)`, rows.ended)
	}
}

// answerRound runs a round, or finds its first reply.
func (c *commit) answerRound(work Work) (Outcome, error) {
	r := work.Round
	host, stored := c.Host(r.Host), c.rounds.cursors[r.Host]
	if host != nil && host.UsesRounds && stored == nil {
		return Outcome{Stuck: -r.Host}, nil
	}
	age := neverSeen
	if stored != nil {
		age = ageOf(r.at, stored)
	}
	switch {
	case age == current:
		return c.runRound(work, stored)
	case age == previous && r.fingerprint == stored.Fingerprint:
		return c.replayRound(work, stored)
	case age == previous:
		return refused(api.Refuse(api.Code_STALE_CURSOR, "cursor", "was used by another round: send a round unchanged until it has its reply")), nil
	case age == older:
		return refused(api.Refuse(api.Code_STALE_CURSOR, "cursor", "is from before the host's last round")), nil
	case stored == nil || host.Ended: // Recovery ends every host.
		return refused(api.Refuse(api.Code_EXPIRED, "host", "has ended, and whether this round ran is no longer known: register again")), nil
	}
	return Outcome{}, errCursorAhead
}

func (c *commit) runRound(work Work, cursor *realm.Cursor) (Outcome, error) {
	r := work.Round
	if key := c.awaitedKey(r); key != 0 {
		r.metLocks++
		return Outcome{Stuck: key}, nil
	}
	if slices.ContainsFunc(r.Saves, func(step *Step) bool {
		return step.refusal == nil && step.GetSave().ChangesGoods() && c.WasTaken(step.GetSave())
	}) {
		c.rounds.ended = append(c.rounds.ended, r.Host)
		return refused(api.HostEnded()), nil
	}

	c.InRound = true
	defer func() { c.InRound = false }()
	run := roundRun{commit: c, room: work.Room, refusedSaves: map[int64]*api.Refusal{}, waiting: map[int64]int64{}, read: map[int64]bool{}}
	run.meter = &meter{limits: &c.store.messageLimits, sender: r.Host}
	c.Meter = run.meter
	reply := &api.SyncResponse{}
	for _, step := range r.Saves {
		if answer := run.save(step); answer != nil {
			answer.Key, reply.Unsaved = step.GetSave().Key, append(reply.Unsaved, answer)
		}
	}
	for _, step := range r.Requests {
		answer := run.request(step)
		answer.Ticket, reply.Answers = step.Ticket, append(reply.Answers, answer)
	}

	if r.stagedBytes == 0 && r.at.StagedBytes > 0 {
		c.rounds.unstaged = append(c.rounds.unstaged, r.Host)
	}
	for _, save := range r.staged {
		if c.Key(save.KeyID) == nil && !c.Locked[save.KeyID] { // It may have been erased, and its host not have heard yet.
			save = &realm.StagedSave{HostID: save.HostID, KeyID: save.KeyID, Epoch: save.Epoch}
		}
		c.rounds.staged = append(c.rounds.staged, save)
	}
	cursor.Count, cursor.PreviousNonce, cursor.Nonce, cursor.Fingerprint = cursor.Count+1, cursor.Nonce, rand.Int64(), r.fingerprint
	reply.Cursor = c.store.sign(r.Host, position{cursor.Count, cursor.Nonce, r.stagedBytes})
	c.rounds.moved = append(c.rounds.moved, cursor)
	var err error
	cursor.Reply, err = encodeReply(reply)
	return Outcome{Answer: &api.Answer{}, Reply: reply}, err
}

// awaitedKey returns a saved key that another transaction has not held for long, if there is one.
// The round waits for it, since its saves are to commit together.
func (c *commit) awaitedKey(r *Round) (awaited int64) {
	staged := make([]int64, len(r.staged))
	for i, save := range r.staged {
		staged[i] = save.KeyID
	}
	c.Lock(staged) // so that an erasure either finds what is staged, or is seen here
	if len(c.Locked) == 0 {
		return 0
	}
	for _, step := range r.Saves {
		if key := step.GetSave().Key; step.refusal == nil && c.Locked[key] && !c.store.Stuck.note(key, ErrLocked) {
			awaited = key
		}
	}
	for _, key := range staged {
		if c.Locked[key] && !c.store.Stuck.note(key, ErrLocked) {
			awaited = key
		}
	}
	return awaited
}

func encodeReply(reply *api.SyncResponse) ([]byte, error) {
	stored := &api.SyncResponse{Cursor: reply.Cursor, Unsaved: reply.Unsaved, Answers: slices.Clone(reply.Answers)}
	for i, answer := range stored.Answers {
		if answer.Refusal != nil {
			stored.Answers[i] = &api.Answer{Ticket: answer.Ticket, Refusal: forReceipt(answer.Refusal)}
		}
	}
	return stored.MarshalVT()
}

// replayRound gives the stored reply. Its claims are loaded afresh, like any others of the batch.
func (c *commit) replayRound(work Work, cursor *realm.Cursor) (Outcome, error) {
	reply := &api.SyncResponse{}
	if err := reply.UnmarshalVT(cursor.Reply); err != nil {
		return Outcome{}, err
	}
	var claimed []*realm.Key
	for i, answer := range reply.Answers {
		if answer.Epoch == 0 {
			continue
		}
		outcome := c.claimedAgain(answer, work.Round.Host)
		if outcome.Answer == nil {
			return outcome, nil
		}
		if outcome.Answer.Ticket, reply.Answers[i] = answer.Ticket, outcome.Answer; outcome.Answer.Epoch != 0 {
			claimed = append(claimed, c.Key(answer.Key))
		}
	}
	if !c.booked.take(work.Room, claimed...) {
		return Outcome{Answer: &api.Answer{Later: true}}, nil
	}
	return Outcome{Answer: &api.Answer{}, Reply: reply}, nil
}

// A roundRun is what a round's earlier steps mean for its later ones.
type roundRun struct {
	*commit
	room         *Room
	meter        *meter
	refusedSaves map[int64]*api.Refusal
	waiting      map[int64]int64 // the keys of steps that were answered "later", each with the key at fault, or 0
	read         map[int64]bool  // the keys that will be read once the round has committed
}

// save returns nil if the save is done.
func (run *roundRun) save(step *Step) *api.Answer {
	save, refusal := step.GetSave(), step.refusal
	if refusal == nil {
		stuck := save.Key
		if step.failure == nil {
			refusal, stuck = run.Try(func() *api.Refusal { return run.Save(save) })
		}
		if stuck != 0 {
			run.waiting[save.Key] = stuck
			run.store.Stuck.reportLeftOut(save.Host, save.Key)
			return &api.Answer{Later: true}
		}
	}
	if refusal == nil {
		return nil
	}
	run.refusedSaves[save.Key] = refusal
	return &api.Answer{Refusal: refusal}
}

func (run *roundRun) request(step *Step) *api.Answer {
	if step.refusal != nil {
		return &api.Answer{Refusal: step.refusal}
	}
	for _, named := range step.Saves() {
		if refusal := run.refusedSaves[named.Key]; refusal != nil {
			return &api.Answer{Refusal: refusal}
		}
	}
	isRead, claim := step.IsRead(), step.GetClaim()
	for _, key := range step.keys {
		if atFault, waits := run.waiting[key]; waits || run.read[key] && !isRead {
			return run.putOff(step, atFault)
		}
	}
	switch {
	case step.failure != nil, run.meter.spent >= messagesPerRound && step.CarriesMessages():
		return run.putOff(step, 0)
	case step.Afterwards:
		for _, key := range step.keys {
			run.read[key] = run.read[key] || isRead
		}
		return &api.Answer{}
	case claim != nil && (run.booked.isFull() || !run.booked.take(run.room, run.Key(claim.Target()))):
		return run.putOff(step, 0)
	}

	outcome := run.try(func() (*api.Answer, *api.Refusal) { return run.Decide(api.NewOperation(), step.Request) })
	switch accounts := run.store.accounts; {
	case outcome.Answer != nil:
		return outcome.Answer
	case accounts == nil || !api.IsAccount(outcome.Stuck):
		run.store.Stuck.note(outcome.Stuck, ErrLocked)
	case claim != nil && accounts.db.Reachable() != nil:
		return &api.Answer{Refusal: api.RefuseKey(api.Code_UNAVAILABLE, claim.Target(), "the accounts database is unreachable, so no character or new vault can be claimed")}
	}
	return run.putOff(step, outcome.Stuck)
}

// putOff answers "later", as all that follows on the step's keys then is. A transfer gives up on a key that has long been stuck.
func (run *roundRun) putOff(step *Step, atFault int64) *api.Answer {
	if step.GetTransfer() != nil && !step.Afterwards && run.store.Stuck.isOverdue(atFault) {
		return &api.Answer{Refusal: busy(atFault)}
	}
	for _, key := range step.keys {
		run.waiting[key] = cmp.Or(run.waiting[key], atFault)
	}
	return &api.Answer{Later: true}
}
