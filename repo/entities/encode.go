package entities

import (
	"context"
	"database/sql/driver"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
	"gorm.io/gorm/schema"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/internal/bulk"
)

// encodingOf sends plain numbers and booleans in binary, and all else as text, which suits every type that GORM can map.
func encodingOf(field *schema.Field, columnType string) (element string, binary bulk.Gather) {
	element, binary = bulk.Binary(field.FieldType)
	custom := field.Serializer != nil || field.DefaultValue == "null" || field.DataType != field.GORMDataType ||
		reflect.PointerTo(field.FieldType).Implements(reflect.TypeFor[driver.Valuer]())
	if binary == nil || custom || element == "float8" && columnType == "numeric" { // that cast keeps only 15 digits
		return "text", nil
	}
	return element, binary
}

// arrays turns rows into a statement's parameters: an array for each column.
func (t *Table) arrays(ctx context.Context, rows []Row) ([]any, error) {
	encoder := encoder{types: pgtype.NewMap(), buffer: make([]byte, 0, 64)}
	arrays := make([]any, len(t.written))
	for i, field := range t.written {
		if gather := t.columns[i].binary; gather != nil {
			arrays[i] = gather(rows, field.StructField.Index)
			floats, _ := arrays[i].([]float64)
			if bad := slices.IndexFunc(floats, notFinite); bad >= 0 {
				return nil, refuseNotFinite(field).In(t.describe(rows[bad]))
			}
			continue
		}
		texts := make(pgtype.FlatArray[pgtype.Text], len(rows))
		for j, row := range rows {
			var refusal *api.Refusal
			if texts[j], refusal = encoder.text(ctx, field, t.columns[i], row); refusal != nil {
				return nil, refusal.In(t.describe(row))
			}
		}
		arrays[i] = texts
	}
	return arrays, nil
}

func (m *Model) describe(row Row) string { return fmt.Sprintf("%s[%d]", m.schema.Name, m.ID(row)) }

type encoder struct {
	types  *pgtype.Map
	buffer []byte // never nil, since that is how pgx says NULL
}

func (e *encoder) text(ctx context.Context, field *schema.Field, c column, row Row) (pgtype.Text, *api.Refusal) {
	value, zero := field.ValueOf(ctx, row)
	if zero && field.DefaultValue == "null" {
		return pgtype.Text{}, nil
	}
	if valuer, ok := reflect.TypeAssert[driver.Valuer](valueOf(field, row).Addr()); ok && field.Serializer == nil {
		value = valuer // its receiver may be a pointer
	}
	value, err := driver.DefaultParameterConverter.ConvertValue(value)
	if err != nil {
		return pgtype.Text{}, api.Refuse(api.Code_INVALID, field.Name, "cannot be stored: %v", err)
	}
	if kind := field.FieldType.Kind(); c.NotNull && (kind == reflect.Slice || kind == reflect.Map) && (value == nil || reflect.ValueOf(value).IsZero()) {
		if empty := c.empty(field); empty.Valid {
			return empty, nil
		}
	}
	switch value := value.(type) {
	case string:
		return pgtype.Text{String: value, Valid: true}, api.CheckText(field.Name, value, math.MaxInt32)
	case float64:
		if notFinite(value) {
			return pgtype.Text{}, refuseNotFinite(field)
		}
	}
	text, err := e.types.Encode(c.OID, pgtype.TextFormatCode, value, e.buffer)
	if err != nil { // its text quotes the value
		return pgtype.Text{}, api.Refuse(api.Code_INVALID, field.Name, "gives a %T, which its column cannot hold", value)
	}
	return pgtype.Text{String: string(text), Valid: text != nil}, nil
}

// empty is what stands for a nil slice or map in a column that takes no NULL, if anything does.
func (c column) empty(field *schema.Field) pgtype.Text {
	switch {
	case c.CastType == "json" || c.CastType == "jsonb" || strings.EqualFold(field.TagSettings["SERIALIZER"], "json") && c.CastType != "bytea":
		return pgtype.Text{String: "null", Valid: true}
	case strings.HasSuffix(c.CastType, "[]"):
		return pgtype.Text{String: "{}", Valid: true}
	}
	return pgtype.Text{Valid: c.CastType == "bytea"}
}

func notFinite(number float64) bool { return math.IsNaN(number) || math.IsInf(number, 0) }

func refuseNotFinite(field *schema.Field) *api.Refusal {
	return api.Refuse(api.Code_INVALID, field.Name, "must be a finite number")
}
