// Package history saves, reads, restores and prunes the points of characters' histories, and reads and prunes the ledger.
// A point is a copy of a character, with its place in the ledger.
package history

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/clock"
	"github.com/nexus/nexus/repo/page"
)

// A Point is a stored point, and whether the ledger still holds every move since.
type Point struct {
	realm.Point
	Restorable bool
}

// Message converts the point, without its data.
func (p Point) Message() *adminapi.Point {
	return &adminapi.Point{
		Id: p.ID, Character: p.CharacterID, At: timestamppb.New(p.At), Cause: p.Cause,
		Name: p.Name, Level: p.Level, Items: p.Items, Restorable: p.Restorable,
	}
}

// Decode returns what the character held. A field that is newer than the point is absent.
func (p Point) Decode() (*api.Data, error) {
	data := &api.Data{}
	if err := data.UnmarshalVT(p.Data); err != nil {
		return nil, fmt.Errorf("read point %d: %w", p.ID, err)
	}
	return data, nil
}

// query selects a character's points, and works out whether each can be restored.
// A ledger entry bears the time at which its transaction began, and no transaction lasts a minute.
// So one that came after a point may look older, but not by that much.
// A point that is dated in the future has no known age, so the ledger must still reach back to its mark.
func (s *Store) query(db *gorm.DB, character int64, columns string) *gorm.DB {
	retention := s.ledgerRetention.Seconds()
	return db.Table("realm.points").Where("character_id = ?", character).Select(columns+`,
		(?::float8 = 0 OR at > now() - make_interval(secs => ?))
		AND (SELECT points.at - interval '1 minute' > to_timestamp(value / 1000.0)
				AND (points.at <= clock_timestamp() OR value = 0 OR ledger_mark >= (SELECT min(id) FROM realm.ledger)) IS TRUE
			FROM realm.counters WHERE name = ?) AS restorable`,
		retention, retention, realm.LedgerHorizon)
}

// List pages through a character's points, newest first, without their data.
func (s *Store) List(ctx context.Context, from repo.Reader, character int64, request page.Request) (page.Of[Point], error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (page.Of[Point], error) {
		return page.NewestFirst(s.query(db, character, "id, character_id, at, cause, name, level, items"), request, "id", func(p Point) int64 { return p.ID })
	})
}

// All reads all of a character's points whole, oldest first.
func (s *Store) All(ctx context.Context, from repo.Reader, character int64) ([]Point, error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (points []Point, err error) {
		err = s.query(db, character, "*").Order("id").Scan(&points).Error
		return points, err
	})
}

// Get reads one point whole.
func (s *Store) Get(ctx context.Context, from repo.Reader, character, id int64) (Point, error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (point Point, err error) {
		err = s.query(db, character, "*").Where("id = ?", id).Scan(&point).Error
		if err == nil && point.ID == 0 {
			err = api.Refuse(api.Code_NOT_FOUND, "point", "character %d has no point %d", character, id)
		}
		return point, err
	})
}

// Prune deletes up to limit points that are older than retention, and returns how many. A retention of 0 keeps all.
func Prune(ctx context.Context, db *repo.DB, retention time.Duration, limit int) (int, error) {
	return prune(ctx, db, "realm.points", retention, limit, "")
}

// prune deletes a table's oldest rows. also is further WITH clauses, which see those rows as aged.
func prune(ctx context.Context, db *repo.DB, table string, retention time.Duration, limit int, also string) (pruned int, err error) {
	if retention == 0 {
		return 0, nil
	}
	err = db.Transact(ctx, func(tx repo.Tx) error {
		return tx.Raw(clock.Aged(table)+`, gone AS (DELETE FROM `+table+` WHERE id = ANY (ARRAY(SELECT id FROM aged)) RETURNING id)`+also+`
			SELECT count(*) FROM gone`, map[string]any{"limit": limit, "age": retention.Seconds()}).Scan(&pruned).Error
	})
	return pruned, err
}

// Load queues the statements that read keys whole. The snapshots, by key, are filled once the batch has run.
type Load func(batch *pgx.Batch, keys ...*realm.Key) map[int64]*api.Snapshot

// A Store is the history of one realm's characters.
type Store struct {
	db              *repo.DB
	load            Load
	ledgerRetention time.Duration
	logouts         logoutQueue
}

// NewStore returns the history of a realm that keeps its ledger for so long.
func NewStore(db *repo.DB, load Load, ledgerRetention time.Duration) *Store {
	return &Store{db: db, load: load, ledgerRetention: ledgerRetention}
}
