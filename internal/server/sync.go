package server

import (
	"context"
	"slices"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/writebehind"
)

// idlePause slows a host whose every round is answered "later", since one with no tick would send the next at once.
const idlePause = 5 * time.Millisecond

// readPatience is how long a round waits for its next read, such as one of an accounts database that is away.
const readPatience = 2 * time.Second

// sync runs one round: its transaction, and then the steps that come after that.
func (s stateService) sync(ctx context.Context, request *api.SyncRequest) (*api.SyncResponse, error) {
	if s.serving.Err() != nil {
		return nil, shuttingDown()
	} else if s.db.Reachable() != nil {
		return nil, s.databaseAway()
	}
	round, err := s.store.PrepareRound(ctx, request)
	if err != nil {
		return nil, err
	}
	var ids *api.IdBlock
	reply := s.store.ReplyWithoutCommit(round)
	if request.WantIds {
		// The cursor moves after they are taken, so a database that has lost them has lost the cursor too, and is found out.
		if ids, err = hostService(s).TakeIds(ctx, &api.TakeIdsRequest{Count: api.MaxIDBlock}); err != nil {
			return nil, err
		}
	}
	if reply == nil || request.WantIds {
		outcome, err := s.await(ctx, realm.Work{Round: round, Room: roomOf(ctx)})
		if err != nil {
			return nil, err
		}
		if reply = outcome.Reply; reply == nil {
			return nil, outcome.Answer.Refusal
		}
	}
	reply.Ids = ids
	s.transferInAccounts(ctx, round, reply)
	if err := s.read(ctx, round, reply); err != nil {
		return nil, err
	}
	if answers := slices.Concat(reply.Unsaved, reply.Answers); len(answers) > 0 && len(reply.Unsaved) == len(round.Saves) &&
		!slices.ContainsFunc(answers, func(answer *api.Answer) bool { return !answer.Later }) {
		time.Sleep(idlePause)
	}
	return reply, nil
}

// stepsLeft returns the places of the reads, or else of the transfers, that a round's transaction has let through.
// Those that have since come to follow a "later" on one of their keys are answered so too.
func stepsLeft(round *realm.Round, reply *api.SyncResponse, reads bool) (left []int) {
	waiting := map[int64]bool{}
	for i, step := range round.Requests {
		answer := reply.Answers[i]
		if !step.Afterwards || answer.Refusal != nil {
			continue
		}
		if answer.Later || len(waiting) > 0 && slices.ContainsFunc(step.Keys(), func(key int64) bool { return waiting[key] }) {
			reply.Answers[i] = &api.Answer{Ticket: step.Ticket, Later: true}
			for _, key := range step.Keys() {
				waiting[key] = true
			}
		} else if step.IsRead() == reads {
			left = append(left, i)
		}
	}
	return left
}

func (s stateService) transferInAccounts(ctx context.Context, round *realm.Round, reply *api.SyncResponse) {
	places := stepsLeft(round, reply, false)
	if len(places) == 0 {
		return
	}
	transfers := make([]realm.Work, len(places))
	for n, i := range places {
		transfers[n] = round.Requests[i].Work
	}
	for n, answer := range s.store.CommitToAccounts(ctx, transfers) {
		answer.Ticket, reply.Answers[places[n]] = transfers[n].Ticket, answer
		s.metrics.answered(writebehind.Transfer, answer)
	}
}

// read has the load workers answer a round's reads. They wait for no key, since all that came before them has committed.
func (s stateService) read(ctx context.Context, round *realm.Round, reply *api.SyncResponse) error {
	places := stepsLeft(round, reply, true)
	if len(places) == 0 {
		return nil
	}
	type placed struct {
		place  int
		answer *api.Answer
	}
	answered, due := make(chan placed, len(places)), 0
	var patience <-chan time.Time // none until a read is answered, or a slow one would be begun afresh for ever
	release := s.queue.Hold()
	for _, i := range places {
		work := realm.Work{Request: round.Requests[i].Request, Room: roomOf(ctx)}
		reply.Answers[i].Later = true // unless it is answered in time
		if s.db.SharesAccounts() && api.IsAccount(work.GetLoad().GetKey()) {
			if s.db.Accounts().Reachable() != nil {
				continue
			}
			patience = time.After(readPatience)
		}
		if ticket, err := s.submit(work, nil, func(outcome realm.Outcome) { answered <- placed{i, outcome.Answer} }); err == nil {
			due++
			defer s.queue.Cancel(ticket)
		}
	}
	release()
	for next := time.NewTimer(readPatience); due > 0; due-- {
		select {
		case read := <-answered:
			next.Reset(readPatience)
			patience = next.C
			read.answer.Ticket, reply.Answers[read.place] = round.Requests[read.place].Ticket, read.answer
		case <-patience:
			due = 0
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	stepsLeft(round, reply, true)
	return nil
}
