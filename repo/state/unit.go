package state

import (
	"cmp"
	"context"

	"gorm.io/gorm/schema"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/state/rules"
)

// A Unit applies the rules inside one transaction. A method that writes through Tx does so last,
// when nothing can refuse it any more, since only the World's changes can be undone.
type Unit struct {
	*rules.World
	Tx     repo.Tx // unset in a pipelined batch
	store  *Store
	source *source
	err    error
}

func (s *Store) newUnit(ctx context.Context, sender repo.Sender, locking locking, requests int) *Unit {
	options := s.options
	options.Steady = s.db.SteadyFor(options.Lease)
	source := &source{ctx: ctx, sender: sender, ids: s.ids, accounts: s.accounts, locking: locking, keys: keys.Locked(requests), items: items.Locked(2 * requests)}
	return &Unit{World: rules.New(source, options, requests), store: s, source: source}
}

// Within runs the rules inside the caller's transaction, past the queue, waiting for each key's lock.
// If work returns nil its changes are written, and they commit with tx.
func (s *Store) Within(tx repo.Tx, work func(*Unit) error) error {
	return s.within(tx, waitForLocks, work)
}

func (s *Store) within(tx repo.Tx, locking locking, work func(*Unit) error) error {
	unit, err := s.decideWithin(tx, locking, work)
	if err != nil {
		return err
	}
	return tx.Send(unit.writes())
}

// Rehearse runs the rules as of one moment, and drops their changes. It takes no lock, so no save waits for it.
func (s *Store) Rehearse(ctx context.Context, work func(*Unit) error) error {
	return s.db.View(ctx, func(tx repo.Tx) error {
		_, err := s.decideWithin(tx, noLocks, work)
		return err
	})
}

func (s *Store) decideWithin(tx repo.Tx, locking locking, work func(*Unit) error) (*Unit, error) {
	unit := s.newUnit(tx.Statement.Context, tx, locking, 1)
	unit.Tx = tx
	unit.Begin(api.NewOperation())
	err := work(unit)
	// A failed read comes first: it makes rules refuse what they would have allowed.
	return unit, cmp.Or(unit.Err(), err)
}

// Err returns the first database error. After one, no decision counts.
func (u *Unit) Err() error { return cmp.Or(u.World.Err(), u.err) }

// fail keeps a database error, if it is the first.
func (u *Unit) fail(err error) { u.err = cmp.Or(u.Err(), err) }

func (u *Unit) run(work Work, answer *api.Answer) (refusal *api.Refusal) {
	switch r := work.Request.Request.(type) {
	case *api.Request_Save:
		return u.Save(r.Save)
	case *api.Request_Claim:
		answer.Key = r.Claim.Target()
		answer.Epoch, refusal = u.Claim(r.Claim)
	case *api.Request_Release:
		return u.Release(r.Release)
	case *api.Request_Transfer:
		answer.Effects, refusal = u.Transfer(work.stub.ID, r.Transfer)
	case *api.Request_CreateCharacter:
		answer.Key, refusal = u.CreateCharacter(r.CreateCharacter)
	default:
		u.Begin(work.stub.ID)
		answer.Key, refusal = u.runAlone(work.Request)
	}
	return refusal
}

func (u *Unit) runAlone(request *api.Request) (created int64, refusal *api.Refusal) {
	switch r := request.Request.(type) {
	case *api.Request_RenameCharacter:
		return 0, u.Rename(r.RenameCharacter.Character, r.RenameCharacter.Name)
	case *api.Request_DeleteCharacter:
		return 0, u.Delete(r.DeleteCharacter.Character)
	case *api.Request_CreateGuild:
		return u.createGuild(r.CreateGuild)
	case *api.Request_JoinGuild:
		return 0, u.joinGuild(r.JoinGuild)
	case *api.Request_SetRank:
		return 0, u.setRank(r.SetRank)
	case *api.Request_LeaveGuild:
		return 0, u.leaveGuild(r.LeaveGuild)
	case *api.Request_DisbandGuild:
		return 0, u.disbandGuild(r.DisbandGuild)
	case *api.Request_CreatePlot:
		return u.createPlot(r.CreatePlot)
	case *api.Request_GivePlot:
		return 0, u.givePlot(r.GivePlot)
	case *api.Request_DeletePlot:
		return 0, u.deletePlot(r.DeletePlot.Plot)
	}
	return 0, api.Refuse(api.Code_INVALID, "request", "changes nothing")
}

// write runs an operation's own statements, unless it is going to be undone.
func (u *Unit) write(statements func(tx repo.Tx) error) {
	if !u.Stuck() && u.Err() == nil {
		u.fail(statements(u.Tx))
	}
}

func (u *Unit) count(model schema.Tabler, condition string, args ...any) (rows int64) {
	u.fail(u.Tx.Model(model).Where(condition, args...).Count(&rows).Error)
	return rows
}
