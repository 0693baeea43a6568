package api

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/durationpb"
)

// The checks are plain code, not annotations, because they run on every save.
// Each returns nil for a good value, and builds a field's path only for a bad one.

// CheckText refuses what PostgreSQL cannot store as text, and text over a size in bytes.
func CheckText(field, text string, limit int) *Refusal {
	switch {
	case len(text) > limit:
		return tooLarge(field, limit, "bytes")
	case !utf8.ValidString(text):
		return Refuse(Code_INVALID, field, "is not valid UTF-8")
	case strings.IndexByte(text, 0) >= 0:
		return Refuse(Code_INVALID, field, "holds a NUL character")
	}
	return nil
}

// CheckLabel is CheckText for an identifier that must be set.
func CheckLabel(field, label string) *Refusal {
	if label == "" {
		return missing(field)
	}
	return optionalLabel(field, label)
}

// ParseOperation reads an operation id.
func ParseOperation(operation string) (uuid.UUID, *Refusal) {
	id, err := uuid.Parse(operation)
	if err != nil || id.Version() != 7 {
		return uuid.Nil, Refuse(Code_INVALID, "operation", "must be a version 7 UUID")
	}
	return id, nil
}

func optionalLabel(field, label string) *Refusal { return CheckText(field, label, MaxLabelSize) }

func missing(field string) *Refusal { return Refuse(Code_INVALID, field, "is required") }

func tooLarge(field string, limit int, unit string) *Refusal {
	return Refuse(Code_TOO_LARGE, field, "is over the limit of %d %s", limit, unit)
}

func blob(field string, data []byte, limit int) *Refusal {
	if len(data) > limit {
		return tooLarge(field, limit, "bytes")
	}
	return nil
}

func finite[F float32 | float64](field string, value F) *Refusal {
	if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
		return Refuse(Code_INVALID, field, "must be a finite number")
	}
	return nil
}

func positive(field string, value int64) *Refusal {
	if value <= 0 {
		return Refuse(Code_INVALID, field, "must be at least 1")
	}
	return nil
}

func natural(field string, value int64) *Refusal {
	if value < 0 {
		return Refuse(Code_INVALID, field, "must not be negative")
	}
	return nil
}

func id(field string, value int64) *Refusal {
	if value == 0 {
		return missing(field)
	}
	return natural(field, value)
}

func blockID(field string, value int64) *Refusal {
	if value < FirstRealmID || value >= FirstVaultKey {
		return Refuse(Code_INVALID, field, "must be an id from an id block")
	}
	return nil
}

func optionalBlockID(field string, value int64) *Refusal {
	if value == 0 {
		return nil
	}
	return blockID(field, value)
}

func optionalDuration(field string, d *durationpb.Duration) *Refusal {
	const century = 100 * 365 * 24 * time.Hour
	if d != nil && (d.AsDuration() <= 0 || d.AsDuration() > century) {
		return Refuse(Code_INVALID, field, "must be above zero and at most 100 years")
	}
	return nil
}

func list[T any](field string, values []T, limit int, check func(T) *Refusal) *Refusal {
	if len(values) > limit {
		return tooLarge(field, limit, "entries")
	}
	for i, value := range values {
		if refusal := check(value); refusal != nil {
			return refusal.At(field, i)
		}
	}
	return nil
}

func entries[T any](field string, values map[string]T, limit int, check func(T) *Refusal) *Refusal {
	if len(values) == 0 {
		return nil
	}
	if len(values) > limit {
		return tooLarge(field, limit, "entries")
	}
	for name, value := range values {
		if refusal := cmp.Or(CheckLabel("", name), check(value)); refusal != nil {
			return refusal.In(fmt.Sprintf("%s[%.*q]", field, MaxLabelSize, name))
		}
	}
	return nil
}

func pageSize(limit int32) *Refusal {
	if limit > MaxPageSize {
		return tooLarge("limit", MaxPageSize, "entries")
	}
	return natural("limit", int64(limit))
}
