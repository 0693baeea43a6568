package admin_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

func TestDeletedAndErasedCharactersLeaveEveryIndexAndUndeletedOnesReturn(t *testing.T) {
	r := newRealm(t)
	rival, query := r.stranger("Rival"), api.NewQueryServiceClient(r.node.Client(t))
	for _, key := range []int64{r.hero, rival} {
		put := &api.PutIndexEntry{Key: key, Name: "arena", Entry: &api.IndexEntry{Text: "red", Score: new(int64(5))}}
		r.transfer(&api.Move{Move: &api.Move_PutIndexEntry{PutIndexEntry: put}})
	}
	requireShown := func(keys ...int64) {
		t.Helper()
		rank := must(query.GetRank(r.ctx, &api.GetRankRequest{Index: "arena", Key: rival, Neighbours: 1}))(t)
		require.Equal(t, []int64{int64(len(keys)), int64(len(keys))}, []int64{rank.Total, rank.Rows[len(keys)-1].Rank})
		for _, page := range []*api.IndexPage{
			rank,
			must(query.FindKeys(r.ctx, &api.FindKeysRequest{Index: "arena", Text: "red", Limit: int32(len(keys))}))(t),
			must(query.ListRanking(r.ctx, &api.ListRankingRequest{Index: "arena", Limit: int32(len(keys))}))(t),
			must(query.RankAmong(r.ctx, &api.RankAmongRequest{Index: "arena", Keys: []int64{rival, r.hero}}))(t),
		} {
			var shown []int64
			for _, row := range page.Rows {
				shown = append(shown, row.Key)
			}
			require.Equal(t, keys, shown)
		}
		r.verify()
	}
	requireShown(r.hero, rival)
	must(r.RemoveCharacter(r.ctx, &adminapi.RemoveCharacterRequest{Character: "hero"}))(t)
	requireShown(rival)
	must(r.UndeleteCharacter(r.ctx, &adminapi.UndeleteCharacterRequest{Character: "hero"}))(t)
	requireShown(r.hero, rival)
	must(r.EraseAccount(r.ctx, &adminapi.AccountRequest{Account: "alice"}))(t)
	requireShown(rival)
}

func TestARestoreOrAnImportBringsBackIndexEntriesUnlessTheirIndexWasDropped(t *testing.T) {
	r := newRealm(t)
	r.play(&api.Data{IndexEntries: map[string]*api.IndexEntry{"spring": {Score: new(int64(5))}, "kills": {Score: new(int64(1))}}})
	point, file := r.awaitPoints(1), must(r.ExportCharacter(r.ctx, &adminapi.CharacterRequest{Character: "hero"}))(t)
	r.play(&api.Data{IndexEntries: map[string]*api.IndexEntry{"summer": {Score: new(int64(9))}, "kills": {Score: new(int64(2))}}})
	must(r.game.DropIndex(r.ctx, &api.DropIndexRequest{Index: "spring"}))(t)

	must(r.RestoreCharacter(r.ctx, &adminapi.RestoreCharacterRequest{Character: "hero", Point: point, Reason: "a ticket"}))(t)
	must(r.ImportCharacter(r.ctx, &adminapi.ImportCharacterRequest{Account: "alice", Name: "Twin", File: file}))(t)
	for _, name := range []string{"hero", "twin"} {
		entries := must(r.ExportCharacter(r.ctx, &adminapi.CharacterRequest{Character: name}))(t).Data.IndexEntries
		require.Equal(t, []string{"kills"}, slices.Collect(maps.Keys(entries)))
		require.EqualValues(t, 1, entries["kills"].GetScore())
	}
}
