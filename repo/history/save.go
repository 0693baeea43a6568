package history

import (
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// ledgerMark is the last ledger entry of the key u.id. Asking for a range keeps the planner off the primary key.
const ledgerMark = `greatest(0,
	(SELECT CASE source_id WHEN u.id THEN id END FROM realm.ledger WHERE source_id <= u.id ORDER BY source_id DESC, id DESC LIMIT 1),
	(SELECT CASE target_id WHEN u.id THEN id END FROM realm.ledger WHERE target_id <= u.id ORDER BY target_id DESC, id DESC LIMIT 1))`

// A draft is a point that is not stored yet: a character and its place in the ledger, read together.
type draft struct {
	rules.Session
	*api.Snapshot
	at    time.Time
	mark  int64
	cause string
	// extra lets it be stored although its session has a point already. Otherwise the first to be stored wins.
	extra bool
}

func (d draft) point() (*realm.Point, error) {
	var operation uuid.UUID
	if d.extra {
		operation = api.NewOperation()
	}
	data, err := d.Data.MarshalVT()
	return &realm.Point{
		CharacterID: d.Character, Epoch: d.Epoch, Operation: operation, At: d.at, LedgerMark: d.mark, Cause: d.cause, Data: data,
		Name: d.GetCharacter().GetName(), Level: d.Data.State.GetProgress().GetLevel(), Items: int32(len(d.Data.Items)),
	}, err
}

// insertPoints leaves out a point that another node has stored, and one whose character has been erased.
func insertPoints(tx repo.Tx, drafts []draft) error {
	ids := make(models.Array[int64], len(drafts))
	for i, d := range drafts {
		ids[i] = d.Character
	}
	var existing []int64
	if err := tx.Raw(`SELECT id FROM realm.characters WHERE id = ANY(?) FOR KEY SHARE`, ids).Scan(&existing).Error; err != nil || len(existing) == 0 {
		return err
	}
	var points []*realm.Point
	for _, d := range drafts {
		point, err := d.point()
		if err != nil {
			return err
		}
		if slices.Contains(existing, d.Character) {
			points = append(points, point)
		}
	}
	return tx.Clauses(clause.OnConflict{DoNothing: true}).Create(points).Error
}

// SavePoint stores a point of a character, living or deleted, before an operator's action changes it.
// It returns the point's id. The workspace's later moves get the point's operation id, so that they can be undone.
func (s *Store) SavePoint(tx repo.Tx, w *rules.Workspace, character int64, action string) (int64, error) {
	key, missing := w.Find(character, realm.KindCharacter, realm.KindDeleted)
	if missing != nil {
		return 0, missing.In("character")
	}
	d, err := s.readStored(tx, key, w.Now)
	if err != nil {
		return 0, err
	}
	if d.cause, d.extra = "before "+action, true; key.HostID == 0 {
		d.Epoch = key.Epoch
	}
	point, err := d.point()
	if err != nil {
		return 0, err
	}
	w.Begin(point.Operation)
	err = tx.Create(point).Error
	return point.ID, err
}

// readStored reads a locked character, without what the workspace has changed.
func (s *Store) readStored(tx repo.Tx, key *realm.Key, now time.Time) (draft, error) {
	reads := &pgx.Batch{}
	d := draft{Session: rules.Session{Character: key.ID}, Snapshot: s.load(reads, key)[key.ID], at: now}
	reads.Queue(`SELECT `+ledgerMark+` FROM (SELECT $1::bigint) AS u (id)`, key.ID).QueryRow(func(row pgx.Row) error { return row.Scan(&d.mark) })
	err := tx.Send(reads)
	return d, err
}
