// Package page cuts listings into pages. A cursor is the sort key of the last row that was seen,
// so a page costs the same wherever it lies, and rows added meanwhile shift nothing.
package page

import (
	"cmp"
	"strconv"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

const maxTextSize = 1024 // of a prefix or a cursor

// A Request asks for one page. The zero value asks for the first.
type Request struct {
	// Prefix keeps the rows whose name starts with it, in any case.
	Prefix string
	// Cursor is the Next of the page before.
	Cursor string
	Limit  int
}

// From reads a request from the API.
func From(r *adminapi.PageRequest) Request {
	return Request{Prefix: r.GetPrefix(), Cursor: r.GetCursor(), Limit: int(r.GetLimit())}
}

// Of is one page of a listing. Next is empty on the last.
type Of[T any] struct {
	Rows []T
	Next string
}

// Map converts a page's rows.
func Map[T, U any](p Of[T], convert func(T) U) []U {
	converted := make([]U, len(p.Rows))
	for i, row := range p.Rows {
		converted[i] = convert(row)
	}
	return converted
}

// Check refuses a request that no listing could serve.
func (r Request) Check() error {
	if r.Limit < 0 || r.Limit > api.MaxPageSize {
		return api.Refuse(api.Code_INVALID, "limit", "a page holds 1 to %d rows", api.MaxPageSize)
	}
	return cmp.Or(api.CheckText("prefix", r.Prefix, maxTextSize), api.CheckText("cursor", r.Cursor, maxTextSize)).Err()
}

func badCursor() error {
	return api.Refuse(api.Code_INVALID, "cursor", "is not one that this listing gave")
}

// Fetch is how many rows to ask for: one more than the page holds, to learn whether it is the last.
func (r Request) Fetch() int { return cmp.Or(r.Limit, api.DefaultPageSize) + 1 }

// Cut makes a page of the rows that a query limited to Fetch found.
func Cut[T any](r Request, rows []T, cursor func(T) string) Of[T] {
	if len(rows) < r.Fetch() {
		return Of[T]{Rows: rows}
	}
	rows = rows[:r.Fetch()-1]
	return Of[T]{Rows: rows, Next: cursor(rows[len(rows)-1])}
}

// ByName pages a query in the order of a unique name, and searches that name.
func ByName[T any](query *gorm.DB, r Request, column string, name func(T) string) (Of[T], error) {
	if r.Cursor != "" {
		query = query.Where(column+" > ?", r.Cursor)
	}
	return find(r.Search(query, column).Order(column), r, name)
}

// ByNameAndID is ByName for a name that rows may share.
func ByNameAndID[T any](query *gorm.DB, r Request, column, idColumn string, key func(T) (string, int64)) (Of[T], error) {
	if r.Cursor != "" {
		digits, name, _ := strings.Cut(r.Cursor, ":")
		id, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return Of[T]{}, badCursor()
		}
		query = query.Where("("+column+", "+idColumn+") > (?, ?)", name, id)
	}
	return find(r.Search(query, column).Order(column+", "+idColumn), r, func(row T) string {
		name, id := key(row)
		return strconv.FormatInt(id, 10) + ":" + name
	})
}

// NewestFirst pages a query in falling order of id. It leaves the prefix to the caller.
func NewestFirst[T any](query *gorm.DB, r Request, column string, id func(T) int64) (Of[T], error) {
	return byID(query.Order(column+" DESC"), r, column+" < ?", id)
}

// Newest limits one side of a UNION to the rows that could be on this page of NewestFirst.
func (r Request) Newest(side *gorm.DB, column string) *gorm.DB {
	if last, err := strconv.ParseInt(r.Cursor, 10, 64); err == nil { // NewestFirst refuses a bad one
		side = side.Where(column+" < ?", last)
	}
	return side.Order(column + " DESC").Limit(r.Fetch())
}

// OldestFirst is NewestFirst in rising order.
func OldestFirst[T any](query *gorm.DB, r Request, column string, id func(T) int64) (Of[T], error) {
	return byID(query.Order(column), r, column+" > ?", id)
}

func byID[T any](query *gorm.DB, r Request, beyond string, id func(T) int64) (Of[T], error) {
	if r.Cursor != "" {
		last, err := strconv.ParseInt(r.Cursor, 10, 64)
		if err != nil {
			return Of[T]{}, badCursor()
		}
		query = query.Where(beyond, last)
	}
	return find(query, r, func(row T) string { return strconv.FormatInt(id(row), 10) })
}

func find[T any](query *gorm.DB, r Request, cursor func(T) string) (Of[T], error) {
	if err := r.Check(); err != nil {
		return Of[T]{}, err
	}
	var rows []T
	err := query.Limit(r.Fetch()).Find(&rows).Error
	return Cut(r, rows, cursor), err
}

// Search narrows a query to the rows whose column starts with the request's prefix, if it has one.
func (r Request) Search(query *gorm.DB, column string) *gorm.DB {
	if r.Prefix == "" {
		return query
	}
	return query.Where(StartsWith(column, r.Prefix))
}

var wildcards = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// StartsWith is a prefix search of a column with a nocase collation. The range is there for the index,
// which LIKE cannot use under that collation; U+FFFF sorts above every character.
//
// A planner that expects under a page of matches reads them all and sorts them, however many there are.
// The row comparison and the CASE make it expect many, so it walks the index and stops after a page.
func StartsWith(column, prefix string) clause.Expr {
	return gorm.Expr("("+column+" >= ? AND ("+column+", 0) < (?, 0) AND CASE WHEN "+column+" LIKE ? THEN true ELSE false END)",
		prefix, prefix+"\uffff", wildcards.Replace(prefix)+"%")
}

// WhereEqual keeps the rows with one value, for NewestFirst, by an index on that column and the id. Given a plain
// equality the planner may walk the primary key instead, past every newer row that has another value.
func WhereEqual[V int64 | string](query *gorm.DB, column string, value V) *gorm.DB {
	return query.Where(column+" BETWEEN ? AND ?", value, value).Order(column + " DESC")
}
