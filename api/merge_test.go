package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nexus/nexus/api"
)

func TestMergeCarriesBothDirtySetsAndTheHigherVersionWins(t *testing.T) {
	lower := &api.SaveRequest{Key: 1, Version: 4, Base: 2,
		Data: &api.Data{
			State:      &api.State{Progress: &api.Progress{Xp: 1}, Position: &api.Position{X: 1}, Pets: map[string]*api.Pet{"cat": {}, "dog": {}}},
			Currencies: map[string]int64{"gold": 1, "gems": 1}, Items: []*api.Item{{Id: 10, Count: 1}, {Id: 11, Count: 1}},
		},
		Removed: &api.Removed{Items: []int64{12, 13}},
	}
	higher := &api.SaveRequest{Key: 1, Version: 5, Base: 3,
		Data:    &api.Data{State: &api.State{Progress: &api.Progress{}}, Currencies: map[string]int64{"gold": 0}, Items: []*api.Item{{Id: 12, Count: 2}}},
		Removed: &api.Removed{Items: []int64{11}, Pets: []string{"dog"}},
	}
	want := &api.SaveRequest{Key: 1, Version: 5, Base: 2,
		Data: &api.Data{
			State:      &api.State{Progress: &api.Progress{}, Position: &api.Position{X: 1}, Pets: map[string]*api.Pet{"cat": {}}},
			Currencies: map[string]int64{"gold": 0, "gems": 1}, Items: []*api.Item{{Id: 10, Count: 1}, {Id: 12, Count: 2}},
		},
		Removed: &api.Removed{Items: []int64{11, 13}, Pets: []string{"dog"}},
	}
	lowerBefore, higherBefore := lower.CloneVT(), higher.CloneVT()
	assert.True(t, want.EqualVT(api.Merge(lower, higher)), api.Merge(lower, higher))
	assert.True(t, want.EqualVT(api.Merge(higher, lower)))
	assert.True(t, lower.EqualVT(lowerBefore) && higher.EqualVT(higherBefore))
}

func TestSavesMergeOnlyWithinAClaimAndWithNoGap(t *testing.T) {
	save := &api.SaveRequest{Key: 1, Host: 1, Epoch: 1, Version: 4}
	assert.NotNil(t, api.Merge(save, &api.SaveRequest{Key: 1, Host: 1, Epoch: 1, Version: 6, Base: 4}))
	assert.Nil(t, api.Merge(save, &api.SaveRequest{Key: 1, Host: 1, Epoch: 1, Version: 6, Base: 5}))
	assert.Nil(t, api.Merge(save, &api.SaveRequest{Key: 1, Host: 1, Epoch: 2, Version: 6}))
	assert.Nil(t, api.Merge(save, &api.SaveRequest{Key: 1, Host: 2, Epoch: 1, Version: 6}))
}
