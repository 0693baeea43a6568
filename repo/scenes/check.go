package scenes

import (
	"cmp"
	"slices"

	"github.com/nexus/nexus/api"
)

// A bound clamps a caller's number, and gives the default for one that is unset.
type bound struct{ least, unset, most int32 }

var (
	pageSize     = bound{1, api.DefaultPageSize, api.MaxPageSize}
	joinableSize = bound{1, 32, 128}
	sweepSize    = bound{1, 256, 4096}
	pulseSize    = bound{500, 1000, 2500}
)

func (b bound) of(asked int32) int { return int(min(max(cmp.Or(asked, b.unset), b.least), b.most)) }

// check returns the first refusal.
func check(refusals ...*api.Refusal) error { return cmp.Or(refusals...).Err() }

func optionalWorld(world string) *api.Refusal { return api.CheckText("world", world, api.MaxLabelSize) }

// A sceneRequest says which scene it means.
type sceneRequest interface {
	GetWorld() string
	GetName() string
	GetType() string
}

func labels(of sceneRequest) *api.Refusal {
	return cmp.Or(api.CheckLabel("world", of.GetWorld()), api.CheckLabel("name", of.GetName()), api.CheckLabel("type", of.GetType()))
}

func atLeast[N int32 | int64](field string, value, least N) *api.Refusal {
	if value < least {
		return api.Refuse(api.Code_INVALID, field, "must be at least %d, not %d", least, value)
	}
	return nil
}

func atMost(field string, count, most int) *api.Refusal {
	if count > most {
		return api.Refuse(api.Code_TOO_LARGE, field, "has %d entries, and the limit is %d", count, most)
	}
	return nil
}

// roster returns the characters among ids, each once.
func roster(ids ...int64) []int64 {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), func(id int64) bool { return id <= 0 })
}
