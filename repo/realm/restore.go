package realm

import (
	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/internal/rules/restore"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/history"
)

// Restore restores a point of a character that no host holds, and says what that did.
func (s *Store) Restore(tx repo.Tx, w *rules.Workspace, character, point int64, dropGains bool, why string) (*adminapi.Restoration, error) {
	plan, err := s.planRestore(tx, w, character, point, dropGains)
	if err != nil {
		return nil, err
	}
	if refusal := w.Correct(character, plan.Change, restore.Reason(point, why)); refusal != nil {
		return nil, refusal
	}
	return plan.Restoration, history.Trace(tx.DB, plan.Withheld)
}

func (s *Store) planRestore(tx repo.Tx, w *rules.Workspace, character, pointID int64, dropGains bool) (*restore.Plan, error) {
	key, refusal := w.Find(character, realm.KindCharacter)
	if refusal != nil {
		return nil, refusal.In("character")
	}
	point, err := s.History(character).Get(tx.DB, pointID)
	if err != nil {
		return nil, err
	}
	now, err := readStored(tx, key, w.Now)
	if err != nil {
		return nil, err
	}
	facts := restore.Facts{Character: character, Now: now.Data, Undoes: point.Operation, DropGains: dropGains}
	if facts.Moves, err = history.MovesSince(tx.DB, point); err != nil {
		return nil, err
	}
	// Asked again now that the moves are read, since some may have been pruned meanwhile.
	if point, err = s.History(character).Get(tx.DB, pointID); err != nil {
		return nil, err
	}
	if !point.Restorable {
		return nil, api.Refuse(api.Code_EXPIRED, "point", "is older than the ledger, so what has left the character since is unknown: choose a later one")
	}
	if facts.Then, err = point.Decode(); err != nil {
		return nil, err
	}
	if facts.Holders, err = history.Holders(tx.DB, facts.Then.Items); err != nil {
		return nil, err
	}
	plan := restore.Decide(facts)
	plan.Point = point.Message()
	return plan, nil
}
