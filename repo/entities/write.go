package entities

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/repo"
)

// statementRows bounds the memory that one statement takes, here and in PostgreSQL.
const statementRows = 8192

// Upsert writes rows, and gives an id to each that has none. If it fails, tx must not commit.
// It leaves version fields to StepVersions.
func (t *Table) Upsert(tx repo.Tx, rows []Row) error {
	var fresh, known []Row
	now := time.Now().Truncate(time.Microsecond)
	for _, row := range rows {
		if err := t.setTimestamps(tx.Statement.Context, row, now); err != nil {
			return err
		}
		if t.ID(row) == 0 {
			fresh = append(fresh, row)
		} else {
			known = append(known, row)
		}
	}
	if err := t.replace(tx, known); err != nil {
		return err
	}
	return t.create(tx, fresh)
}

// ClearIDs makes rows new again.
func (m *Model) ClearIDs(rows []Row) {
	for _, row := range rows {
		setInteger(m.id, row, 0)
	}
}

// StepVersions adds step to the version field of each row, if the model has one.
func (m *Model) StepVersions(rows []Row, step int64) {
	if m.version != nil {
		for _, row := range rows {
			setInteger(m.version, row, integer(m.version, row)+step)
		}
	}
}

// replace writes rows that have ids, in order, so that two writers do not deadlock.
func (t *Table) replace(tx repo.Tx, rows []Row) error {
	if err := t.sort(rows); err != nil {
		return err
	}
	if t.version == nil {
		_, err := t.run(tx, t.upsert, rows)
		return err
	}
	unstored := func(row Row) bool { return integer(t.version, row) == 0 }
	stored := func(row Row) bool { return !unstored(row) }
	stale, err := t.attempt(tx, t.update, slices.DeleteFunc(slices.Clone(rows), unstored))
	if err == nil && len(stale) == 0 {
		stale, err = t.attempt(tx, t.insert, slices.DeleteFunc(rows, stored))
	}
	if len(stale) > 0 {
		return api.Refuse(api.Code_VERSION_CONFLICT, t.describe(stale[0]), "was changed or deleted since it was read: get it again")
	}
	return err
}

func (m *Model) sort(rows []Row) error {
	type keyed struct {
		id  int64
		row Row
	}
	sorted := make([]keyed, len(rows))
	for i, row := range rows {
		sorted[i] = keyed{m.ID(row), row}
	}
	slices.SortFunc(sorted, func(a, b keyed) int { return cmp.Compare(a.id, b.id) })
	for i, next := range sorted {
		if rows[i] = next.row; i > 0 && next.id == sorted[i-1].id {
			return api.Refuse(api.Code_INVALID, m.describe(next.row), "occurs twice")
		}
	}
	return nil
}

// create never updates: a row whose new id turns out to be in use gets another.
func (t *Table) create(tx repo.Tx, rows []Row) error {
	for len(rows) > 0 {
		ids, err := t.Reserve(tx.Statement.Context, len(rows))
		if err != nil {
			return err
		}
		for i, row := range rows {
			if !setInteger(t.id, row, ids[i]) {
				return api.Refuse(api.Code_OVERFLOW, t.schema.Name+"."+t.id.Name, "is too small for the id %d", ids[i])
			}
		}
		if err := t.sort(rows); err != nil {
			return err
		}
		if rows, err = t.attempt(tx, t.insert, rows); err != nil {
			return err
		}
	}
	return nil
}

// attempt runs a statement that may skip rows, and returns those that it skipped.
func (t *Table) attempt(tx repo.Tx, statement string, rows []Row) (skipped []Row, err error) {
	written, err := t.run(tx, statement, rows)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return written[t.ID(row)] }), nil
}

// run returns the ids that the statement returns.
func (t *Table) run(tx repo.Tx, statement string, rows []Row) (map[int64]bool, error) {
	returned := map[int64]bool{}
	for chunk := range slices.Chunk(rows, statementRows) {
		arrays, err := t.arrays(tx.Statement.Context, chunk)
		if err != nil {
			return nil, err
		}
		batch := &pgx.Batch{}
		batch.Queue(statement, arrays...).Query(func(rows pgx.Rows) error {
			ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
			for _, id := range ids {
				returned[id] = true
			}
			return err
		})
		if err := tx.Send(batch); err != nil {
			return nil, err
		}
	}
	return returned, nil
}

// setTimestamps follows GORM's convention for CreatedAt and UpdatedAt.
func (m *Model) setTimestamps(ctx context.Context, row Row, now time.Time) error {
	for _, field := range m.stamped {
		if field.AutoUpdateTime != 0 || valueOf(field, row).IsZero() {
			if err := field.Set(ctx, row, now); err != nil {
				return err
			}
		}
	}
	return nil
}

// CopyIfTimestamped replaces rows with copies if a write would set their times, for a caller that needs them unchanged.
func (m *Model) CopyIfTimestamped(rows []Row) []Row {
	if m.stamped != nil {
		for i, row := range rows {
			rows[i] = reflect.New(row.Type()).Elem()
			rows[i].Set(row)
		}
	}
	return rows
}

// Delete removes those of the rows that exist.
func (t *Table) Delete(tx repo.Tx, ids []int64) error {
	model := reflect.New(t.Type()).Interface()
	rows := tx.Model(model).Where(t.key+" = ANY(?::bigint[])", models.Array[int64](ids)).Session(&gorm.Session{})
	// A soft-deleted row stays, and a write from before the deletion would bring it back.
	if t.version != nil && len(t.schema.DeleteClauses) > 0 {
		if err := rows.UpdateColumn(t.version.DBName, gorm.Expr(quote(t.version.DBName)+" + 1")).Error; err != nil {
			return err
		}
	}
	return rows.Delete(model).Error
}
