package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/realm"
)

func TestABatchLoadsBoundedItemsAndTheRestFollow(t *testing.T) {
	r := newRig(t)
	var loads, claims []*api.Request
	for range 7 {
		key := r.character(nil)
		// The bound goes by the count in the key's row, so the items need not exist.
		r.exec(`UPDATE realm.keys SET item_count = ? WHERE id = ?`, api.MaxItems, key)
		loads = append(loads, &api.Request{Request: &api.Request_Load{Load: &api.LoadRequest{Key: key}}})
		claims = append(claims, &api.Request{Request: &api.Request_Claim{Claim: &api.ClaimRequest{Operation: op(), Host: r.host, Key: key}}})
	}
	defer r.exec(`UPDATE realm.keys SET item_count = 0 WHERE NOT bystander(id)`)

	store := must(realm.NewStore(t.Context(), r.node.DB, r.node.Config))(t)
	for _, requests := range [][]*api.Request{loads, claims} {
		var batch []realm.Work
		for _, request := range requests {
			work, refusal := store.Prepare(request)
			require.Nil(t, refusal)
			batch = append(batch, work)
		}
		run := store.Commit
		if requests[0].IsRead() {
			run = store.Load
		}
		for i, outcome := range must(run(t.Context(), batch))(t) {
			require.Equal(t, i == 6, outcome.Behind)
		}
		require.NotNil(t, must(run(t.Context(), batch[6:]))(t)[0].Answer.GetSnapshot())
	}
}
