package page

import (
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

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

// Having keeps the rows with one value, for NewestFirst, by an index on that column and the id. Given a plain
// equality the planner may walk the primary key instead, past every newer row that has another value.
func Having[V int64 | string](query *gorm.DB, column string, value V) *gorm.DB {
	return query.Where(column+" BETWEEN ? AND ?", value, value).Order(column + " DESC")
}
