package realm

import (
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/history"
)

// ledgerMark is the last ledger entry of the key u.id. Asking for a range keeps the planner off the primary key.
const ledgerMark = `greatest(0,
	(SELECT CASE source_id WHEN u.id THEN id END FROM realm.ledger WHERE source_id <= u.id ORDER BY source_id DESC, id DESC LIMIT 1),
	(SELECT CASE target_id WHEN u.id THEN id END FROM realm.ledger WHERE target_id <= u.id ORDER BY target_id DESC, id DESC LIMIT 1))`

// A moment is a character and its place in the ledger, read together.
type moment struct {
	rules.Session
	*api.Snapshot
	at    time.Time
	mark  int64
	cause string
	// again lets its point stand beside another of the same session. Otherwise the first to be stored wins.
	again bool
}

func (m moment) point() (*realm.Point, error) {
	var operation uuid.UUID
	if m.again {
		operation = api.NewOperation()
	}
	data, err := m.Data.MarshalVT()
	return &realm.Point{
		CharacterID: m.Character, Epoch: m.Epoch, Operation: operation, At: m.at, LedgerMark: m.mark, Cause: m.cause, Data: data,
		Name: m.GetCharacter().GetName(), Level: m.Data.State.GetProgress().GetLevel(), Items: int32(len(m.Data.Items)),
	}, err
}

// insertPoints leaves out a point that another node has stored, and one whose character has been erased.
func insertPoints(tx repo.Tx, moments []moment) error {
	ids := make([]int64, len(moments))
	for i, m := range moments {
		ids[i] = m.Character
	}
	exists, find := map[int64]bool{}, &pgx.Batch{}
	var id int64
	each(find, `SELECT id FROM realm.characters WHERE id = ANY($1) FOR KEY SHARE`, []any{ids}, []any{&id}, func() { exists[id] = true })
	if err := tx.Send(find); err != nil || len(exists) == 0 {
		return err
	}
	var points []*realm.Point
	for _, m := range moments {
		point, err := m.point()
		if err != nil {
			return err
		}
		if exists[m.Character] {
			points = append(points, point)
		}
	}
	return tx.Clauses(clause.OnConflict{DoNothing: true}).Create(points).Error
}

// SaveHistoryPoint stores a point of a character, living or deleted, before an operator's action changes it.
// It returns the point's id. The ledger files the workspace's later moves under that point.
func SaveHistoryPoint(tx repo.Tx, w *rules.Workspace, character int64, action string) (int64, error) {
	key, missing := w.Find(character, realm.KindCharacter, realm.KindDeleted)
	if missing != nil {
		return 0, missing.In("character")
	}
	m, err := readStored(tx, key, w.Now)
	if err != nil {
		return 0, err
	}
	if m.cause, m.again = "before "+action, true; key.HostID == 0 {
		m.Epoch = key.Epoch
	}
	point, err := m.point()
	if err != nil {
		return 0, err
	}
	w.Begin(point.Operation)
	err = tx.Create(point).Error
	return point.ID, err
}

// readStored reads a locked character, without what the workspace has changed.
func readStored(tx repo.Tx, key *realm.Key, now time.Time) (moment, error) {
	reads, loader := &pgx.Batch{}, newLoader(whole)
	m := moment{Session: rules.Session{Character: key.ID}, Snapshot: loader.add(key), at: now}
	loader.queue(reads)
	each(reads, `SELECT `+ledgerMark+` FROM (SELECT $1::bigint) AS u (id)`, []any{key.ID}, []any{&m.mark}, func() {})
	err := tx.Send(reads)
	return m, err
}

// History selects a character's points.
func (s *Store) History(character int64) history.Of {
	return history.Of{Character: character, LedgerRetention: s.ledgerRetention}
}
