// Package entities holds the SQL for a game's own models. Games use it through package entity.
//
// GORM maps and reads the models. Writes are the set-based statements of package bulk.
package entities

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"reflect"
	"sync"

	"gorm.io/gorm/schema"
)

// A Model is what GORM makes of one of the game's types.
type Model struct {
	schema  *schema.Schema
	id      *schema.Field
	version *schema.Field   // nil where the last writer wins
	written []*schema.Field // all but the read-only columns
	deep    []*schema.Field // those of written that can share memory with another value
	flat    []*schema.Field // those that cannot
	stamped []*schema.Field // those of written that GORM keeps the time in
}

// Parse maps a type without I/O. It returns the model, or everything that is wrong with it.
func Parse(model schema.Tabler) (*Model, []error) {
	// GORM stops at the first field that it cannot map, but has listed them all by then.
	parsed, err := schema.Parse(model, new(sync.Map), schema.NamingStrategy{})
	if parsed == nil {
		return nil, []error{err}
	}
	m := &Model{schema: parsed, id: parsed.PrioritizedPrimaryField, version: parsed.FieldsByName["Version"]}
	var faults []error
	for _, field := range parsed.Fields {
		if problem := m.add(field); problem != "" {
			faults = append(faults, fmt.Errorf("%s.%s %s", parsed.Name, field.BindName(), problem))
		}
	}
	if len(faults) == 0 && err != nil {
		faults = append(faults, fmt.Errorf("%s: %w", parsed.Name, err))
	}
	if len(parsed.PrimaryFields) != 1 || !isInteger(m.id) {
		faults = append(faults, fmt.Errorf("%s needs one integer primary key, such as ID int64", parsed.Name))
	}
	if m.version != nil && (!isInteger(m.version) || !m.version.Updatable) {
		m.version = nil
	}
	if parsed.BeforeSave || parsed.BeforeCreate || parsed.BeforeUpdate || parsed.BeforeDelete ||
		parsed.AfterSave || parsed.AfterCreate || parsed.AfterUpdate || parsed.AfterDelete {
		faults = append(faults, fmt.Errorf("%s has a GORM save, create, update or delete hook, which set-based writes would not call", parsed.Name))
	}
	if faults != nil {
		return nil, faults
	}
	return m, nil
}

// add records a field, or says why it cannot be stored.
func (m *Model) add(field *schema.Field) (problem string) {
	for _, index := range field.StructField.Index {
		if index < 0 { // GORM's mark for a pointer on the way
			return "is embedded through a pointer: embed it by value"
		}
	}
	switch {
	case !field.Creatable && !field.Updatable && !field.Readable:
		return ""
	case field.DBName == "" || !storable(field):
		return `is not mapped to a column: give it a serializer, or Value and Scan methods, or the tag gorm:"-"`
	case m.schema.FieldsByDBName[field.DBName] != field:
		return "shares the column " + field.DBName + " with another field"
	case !field.Creatable && !field.Updatable:
		return ""
	case holdsReferences(field.FieldType):
		m.deep = append(m.deep, field)
	default:
		m.flat = append(m.flat, field)
	}
	if field.AutoCreateTime != 0 || field.AutoUpdateTime != 0 {
		m.stamped = append(m.stamped, field)
	}
	m.written = append(m.written, field)
	return ""
}

// storable reports whether a field's values can be both sent and read back.
func storable(field *schema.Field) bool {
	pointer := reflect.PointerTo(field.IndirectFieldType)
	if field.Serializer != nil || pointer.Implements(reflect.TypeFor[driver.Valuer]()) && pointer.Implements(reflect.TypeFor[sql.Scanner]()) {
		return true
	}
	_, err := driver.DefaultParameterConverter.ConvertValue(reflect.Zero(field.IndirectFieldType).Interface())
	return err == nil && field.IndirectFieldType.Kind() != reflect.Interface
}

func isInteger(field *schema.Field) bool {
	zero := reflect.Zero(field.FieldType)
	return zero.CanInt() || zero.CanUint()
}

// Type returns the game's struct type.
func (m *Model) Type() reflect.Type { return m.schema.ModelType }

// Versioned reports whether the model has a version field.
func (m *Model) Versioned() bool { return m.version != nil }

// A Row is an addressable value of a model's type.
type Row = reflect.Value

// ID returns a row's id.
func (m *Model) ID(row Row) int64 { return integer(m.id, row) }

func valueOf(field *schema.Field, row Row) reflect.Value {
	return row.FieldByIndex(field.StructField.Index)
}

func integer(field *schema.Field, row Row) int64 {
	value := valueOf(field, row)
	if value.CanUint() {
		return int64(value.Uint())
	}
	return value.Int()
}

// setInteger reports whether the number fits the field.
func setInteger(field *schema.Field, row Row, number int64) bool {
	valueOf(field, row).Set(reflect.ValueOf(number).Convert(field.FieldType))
	return integer(field, row) == number
}
