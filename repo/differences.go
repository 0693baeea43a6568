package repo

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/migrator"
	"gorm.io/gorm/schema"
)

// A Difference is one way in which a table is not what its model says.
type Difference struct {
	Table   string
	Column  string // "" if it concerns the whole table
	Problem string
}

func (d Difference) String() string {
	if d.Column == "" {
		return d.Table + " " + d.Problem
	}
	return d.Table + "." + d.Column + " " + d.Problem
}

// A Column is what the catalog says of one.
type Column struct {
	Name       string
	OID        uint32 `gorm:"column:oid"` // of its type
	Type       string
	CastType   string // has no length: a cast to varchar(10) would cut a long value that must be refused
	NotNull    bool
	HasDefault bool
	PrimaryKey bool
	Sequence   string // that it owns, or ""
}

// Columns describes the columns of a table, whose name is quoted. A table that does not exist has none.
func Columns(db *gorm.DB, table string) (columns []Column, err error) {
	err = db.Raw(`SELECT attname AS name, atttypid::bigint AS oid, format_type(atttypid, NULL) AS type, format_type(atttypid, -1) AS cast_type,
			attnotnull AS not_null, atthasdef OR attidentity <> '' AS has_default, coalesce(attnum = ANY (conkey), false) AS primary_key,
			coalesce(pg_get_serial_sequence(?, attname), '') AS sequence
		FROM pg_attribute LEFT JOIN pg_constraint ON conrelid = attrelid AND contype = 'p'
		WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, table, table).Scan(&columns).Error
	return columns, err
}

// Differences compares GORM models with their tables, and returns every difference in columns,
// types, primary keys, nullability and generated values. It changes nothing.
func (db *DB) Differences(ctx context.Context, models ...schema.Tabler) (differences []Difference, err error) {
	err = db.Read(ctx, func(db *gorm.DB) error {
		differences = nil
		for _, model := range models {
			parsed := &gorm.Statement{DB: db}
			if err := parsed.Parse(model); err != nil {
				return fmt.Errorf("read the model of %s: %w", model.TableName(), err)
			}
			columns, err := Columns(db, parsed.Quote(model.TableName()))
			if err != nil {
				return err
			}
			found, err := compareTable(db, parsed.Schema, columns)
			if err != nil {
				return err
			}
			differences = append(differences, found...)
		}
		return nil
	})
	return differences, err
}

func compareTable(db *gorm.DB, model *schema.Schema, columns []Column) (differences []Difference, err error) {
	if len(columns) == 0 {
		return []Difference{{model.Table, "", "does not exist"}}, nil
	}
	for _, name := range model.DBNames {
		if !slices.ContainsFunc(columns, func(c Column) bool { return c.Name == name }) {
			differences = append(differences, Difference{model.Table, name, "is in the model but not in the table"})
		}
	}
	for _, column := range columns {
		field, known := model.FieldsByDBName[column.Name]
		if !known {
			differences = append(differences, Difference{model.Table, column.Name, "is in the table but not in the model"})
			continue
		}
		types, err := typesOf(db, field)
		if err != nil {
			return nil, fmt.Errorf("read the type of %s.%s: %w", model.Name, field.Name, err)
		}
		for _, problem := range compareColumn(field, types, column) {
			differences = append(differences, Difference{model.Table, column.Name, problem})
		}
	}
	return differences, nil
}

func compareColumn(field *schema.Field, types []string, column Column) (problems []string) {
	if !slices.Contains(types, column.Type) {
		problems = append(problems, fmt.Sprintf("is %s, but the model needs %s", column.Type, strings.Join(types, " or ")))
	}
	switch {
	case field.PrimaryKey && !column.PrimaryKey:
		problems = append(problems, "is in the model's primary key but not in the table's")
	case !field.PrimaryKey && column.PrimaryKey:
		problems = append(problems, "is in the table's primary key but not in the model's")
	}
	switch {
	case column.NotNull && writesNull(field):
		problems = append(problems, "is NOT NULL, but the model may write NULL")
	case !column.NotNull && !readsNull(field):
		problems = append(problems, "allows NULL, which the model cannot hold")
	}
	if field.AutoIncrement && !column.HasDefault {
		problems = append(problems, "has no default, but the model expects the database to number it")
	}
	return problems
}

func writesNull(field *schema.Field) bool {
	return !field.NotNull && (field.FieldType.Kind() == reflect.Pointer || field.DefaultValue == "null")
}

func readsNull(field *schema.Field) bool {
	_, scansItself := reflect.PointerTo(field.FieldType).MethodByName("Scan")
	return writesNull(field) || field.FieldType.Kind() == reflect.Slice || scansItself || field.Serializer != nil
}

// typesOf returns the column types that hold every value of a field, as the catalog spells them.
func typesOf(db *gorm.DB, field *schema.Field) ([]string, error) {
	if field.DataType == schema.Float { // GORM's own choice is numeric, but a float column is as exact
		if field.Size == 32 {
			return []string{"real", "double precision", "numeric"}, nil
		}
		return []string{"double precision", "numeric"}, nil
	}
	var name string
	declared := declaredType(db, field)
	err := db.Raw(`SELECT coalesce(to_regtype(?)::text, ?)`, declared, declared).Scan(&name).Error
	return []string{name}, err
}

func declaredType(db *gorm.DB, field *schema.Field) string {
	plain := *field
	plain.AutoIncrement = false // or the answer is bigserial, which is no type
	declared := db.DataTypeOf(&plain)
	if typed, ok := reflect.TypeAssert[migrator.GormDataTypeInterface](reflect.New(field.IndirectFieldType)); ok {
		declared = cmp.Or(typed.GormDBDataType(db, field), declared)
	}
	return declared
}
