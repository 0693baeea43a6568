package state

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/history"
	"github.com/nexus/nexus/repo/state/restore"
)

// Restore restores a point of a character that no host holds, and says what that did.
func (u *Unit) Restore(character, point int64, dropGains bool, why string) (*api.Restoration, error) {
	plan, err := u.planRestore(character, point, dropGains)
	if err != nil {
		return nil, err
	}
	if refusal := u.Mend(character, plan.Change, restore.Reason(point, why)); refusal != nil {
		return nil, refusal
	}
	return plan.Restoration, history.Trace(u.Tx.DB, plan.Withheld)
}

func (u *Unit) planRestore(character, pointID int64, dropGains bool) (*restore.Plan, error) {
	key, refusal := u.Find(character, realm.KindCharacter)
	if refusal != nil {
		return nil, refusal.In("character")
	}
	point, err := u.store.History(character).Get(u.Tx.DB, pointID)
	if err != nil {
		return nil, err
	}
	facts := restore.Facts{Character: character, Now: u.stored(*key).Data, Undoes: point.Operation, DropGains: dropGains}
	if facts.Moves, err = history.MovesSince(u.Tx.DB, point); err != nil {
		return nil, err
	}
	// Asked again now that the moves are read, since some may have been pruned meanwhile.
	if point, err = u.store.History(character).Get(u.Tx.DB, pointID); err != nil {
		return nil, err
	}
	if !point.Restorable {
		return nil, api.Refuse(api.Code_EXPIRED, "point", "is older than the ledger, so what has left the character since is unknown: choose a later one")
	}
	if facts.Then, err = point.Decode(); err != nil {
		return nil, err
	}
	if facts.Holders, err = history.Holders(u.Tx.DB, facts.Then.Items); err != nil {
		return nil, err
	}
	plan := restore.Decide(facts)
	plan.Point = point.Message()
	return plan, nil
}
