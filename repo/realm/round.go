package realm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/receipts"
)

// A Round is a host's saves and requests, which commit in one transaction together with its next cursor.
type Round struct {
	Host int64
	// Saves has one for each key, with those that earlier rounds have staged.
	Saves    []*Step
	Requests []*Step

	at          position
	fingerprint int64
	staged      []*realm.StagedSave // what it is to stage, instead of saving
	stagedBytes int64

	// What its attempts have shown so far. The queue runs one at a time.
	metLocks     int
	failingSince time.Time
}

// A Step is one save or request of a round.
type Step struct {
	Work
	// Afterwards marks a step that runs once the round has committed, if that leaves its answer empty:
	// a read, or a transfer in an accounts database of their own.
	Afterwards bool

	keys    []int64
	refusal *api.Refusal // of a bad value
	failure error        // why it cannot be written
}

// PrepareRound checks a round, and takes its request over. A refusal, as its error, concerns the whole round.
func (s *Store) PrepareRound(ctx context.Context, request *api.SyncRequest) (*Round, error) {
	at, refusal := s.readCursor(request.Host, request.Cursor)
	switch {
	case refusal != nil:
		return nil, refusal
	case len(request.Requests) > api.MaxRoundRequests:
		return nil, api.Refuse(api.Code_TOO_LARGE, "requests", "is over the limit of %d in one round", api.MaxRoundRequests)
	case request.Staged && len(request.Requests) > 0:
		return nil, api.Refuse(api.Code_INVALID, "requests", "must wait for the round that is not staged")
	}
	r := &Round{Host: request.Host, at: at, fingerprint: fingerprintOf(request)}
	if request.Staged {
		return r, r.stage(request.Saves)
	}
	saves, err := s.stagedSaves(ctx, r)
	if err != nil {
		return nil, err
	}
	r.addSaves(append(saves, request.Saves...))
	s.Stuck.leaveOutFailing(r)
	for _, request := range request.Requests {
		r.Requests = append(r.Requests, s.requestStep(r.Host, request))
	}
	return r, nil
}

// fingerprintOf tells a resend from another round. It does not depend on the wire's format, or on the order of maps there.
func fingerprintOf(request *api.SyncRequest) int64 {
	hash := sha256.New()
	var wire []byte
	add := func(message receipts.Message) {
		// Only invalid text fails, and that is refused however the rest reads.
		wire, _ = proto.MarshalOptions{Deterministic: true}.MarshalAppend(wire[:0], message)
		hash.Write(binary.AppendUvarint(wire, uint64(len(wire))))
	}
	for _, save := range request.Saves {
		add(save)
	}
	add(&api.SyncRequest{Staged: request.Staged})
	for _, request := range request.Requests {
		add(request)
	}
	return int64(binary.BigEndian.Uint64(hash.Sum(nil)))
}

func (r *Round) stage(saves []*api.SaveRequest) error {
	r.stagedBytes = r.at.StagedBytes + 1 // so that it is never 0, which says that a round is not staged
	for _, save := range saves {
		wire, err := save.MarshalVT()
		if err != nil {
			return err
		}
		r.staged = append(r.staged, &realm.StagedSave{HostID: r.Host, KeyID: save.Key, Epoch: save.Epoch, Save: wire})
		r.stagedBytes += int64(len(wire))
	}
	if r.stagedBytes > api.MaxStagedSize {
		return api.Refuse(api.Code_TOO_LARGE, "saves", "would pass the limit of %d bytes that commit together", api.MaxStagedSize)
	}
	return nil
}

// stagedSaves needs no lock. They change only as the cursor moves on, and a round with an old cursor does not run.
func (s *Store) stagedSaves(ctx context.Context, r *Round) (saves []*api.SaveRequest, err error) {
	if r.at.StagedBytes == 0 {
		return nil, nil
	}
	rows, err := repo.Scan[[]realm.StagedSave](ctx, s.db, `SELECT * FROM realm.staged_saves WHERE host_id = ? ORDER BY id`, r.Host)
	for i := 0; err == nil && i < len(rows); i++ {
		saves = append(saves, &api.SaveRequest{Key: rows[i].KeyID, Epoch: rows[i].Epoch})
		err, rows[i].Save = saves[i].UnmarshalVT(rows[i].Save), nil
	}
	return saves, err
}

// addSaves joins the saves of each key, since a large one comes in pieces.
func (r *Round) addSaves(saves []*api.SaveRequest) {
	slices.SortStableFunc(saves, func(a, b *api.SaveRequest) int { return cmp.Compare(a.Key, b.Key) })
	steps := make([]Step, 0, len(saves))
	for len(saves) > 0 {
		count, sameClaim := 1, true
		for ; count < len(saves) && saves[count].Key == saves[0].Key; count++ {
			sameClaim = sameClaim && saves[count].Epoch == saves[0].Epoch
		}
		save := api.Join(saves[:count])
		step := Step{Work: Work{Request: &api.Request{Request: &api.Request_Save{Save: save}}}, refusal: save.AdoptBy(r.Host)}
		if !sameClaim {
			step.refusal = api.RefuseKey(api.Code_INVALID, save.Key, "differs between saves of one key").In("epoch")
		}
		steps, saves = append(steps, step), saves[count:]
		r.Saves = append(r.Saves, &steps[len(steps)-1])
	}
}

func (s *Store) requestStep(host int64, request *api.Request) *Step {
	step := &Step{Work: Work{Request: request}}
	if step.refusal = request.AdoptBy(host); step.refusal == nil {
		step.refusal = s.fitToRealm(request)
	}
	if step.refusal != nil {
		return step
	}
	step.keys, step.Afterwards = request.Keys(), request.IsRead()
	if request.CarriesMessages() || request.GetSubscribe() != nil {
		step.keys = append(step.keys, api.MessageOrder)
	}
	if s.accounts != nil && !step.Afterwards && step.onWallets() {
		step.Afterwards, step.operation = true, receipts.OfTicket(host, request.Ticket)
	}
	return step
}

// ReplyWithoutCommit returns the reply to a round that only reads, which leaves the cursor where it is, and nil for any other.
func (s *Store) ReplyWithoutCommit(r *Round) *api.SyncResponse {
	if len(r.Saves) > 0 || r.stagedBytes+r.at.StagedBytes > 0 || slices.ContainsFunc(r.Requests, func(step *Step) bool { return !step.IsRead() }) {
		return nil
	}
	reply := &api.SyncResponse{Cursor: s.sign(r.Host, r.at)}
	for _, step := range r.Requests {
		reply.Answers = append(reply.Answers, &api.Answer{Ticket: step.Ticket, Refusal: step.refusal})
	}
	return reply
}

// CommitToAccounts runs a round's transfers in an accounts database of their own. One that it cannot finish is answered "later".
func (s *Store) CommitToAccounts(ctx context.Context, transfers []Work) []*api.Answer {
	var outcomes []Outcome
	err := s.accounts.briefly(ctx, func(ctx context.Context) (err error) {
		outcomes, err = (&commit{store: s.accounts, db: s.accounts.db}).run(ctx, transfers)
		return err
	})
	answers := make([]*api.Answer, len(transfers))
	for i := range answers {
		if answers[i] = (&api.Answer{Later: true}); err == nil && outcomes[i].Answer != nil {
			answers[i] = outcomes[i].Answer
		}
	}
	return answers
}

// Staging returns the bytes that the round is to stage.
func (r *Round) Staging() int { return int(max(r.stagedBytes-r.at.StagedBytes, 0)) }
