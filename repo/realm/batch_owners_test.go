package realm_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/recovery"
)

// A town makes requests about so few characters, guilds, plots and parcels that they collide all the time.
type town struct {
	*rand.Rand
	accounts, characters, guilds, plots []int64
	firstParcel                         int64
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// recent picks one of the last few keys that were made, which may be gone.
func (s *town) recent(keys []int64, few int) int64 {
	if len(keys) == 0 {
		return s.firstParcel + 99
	}
	return oneOf(s.Rand, keys[max(0, len(keys)-few):]...)
}

func (s *town) request() *api.Request {
	name := oneOf(s.Rand, "Ann", "ANN", "Bea", "bea", "Cyd", "Dee", "Eve", "Flo")
	character, other, guild, plot := s.recent(s.characters, 4), s.recent(s.characters, 4), s.recent(s.guilds, 2), s.recent(s.plots, 2)
	owner, parcel := oneOf(s.Rand, character, guild), s.firstParcel+s.Int64N(4)
	transfer := func(moves ...*api.Move) *api.TransferRequest {
		return &api.TransferRequest{Operation: api.NewOperation().String(), Moves: moves}
	}
	mint := func(to int64) *api.Move {
		return &api.Move{Move: &api.Move_Mint{Mint: &api.Mint{To: to, Reason: "r", What: &api.Mint_Item{Item: &api.Item{Definition: "gem", Count: 1}}}}}
	}
	return api.NewRequest(oneOf[api.Payload](s.Rand,
		&api.CreateCharacterRequest{Account: oneOf(s.Rand, s.accounts...), Name: name},
		&api.DeleteCharacterRequest{Character: s.recent(s.characters, oneOf(s.Rand, 3, 8))},
		&api.RenameCharacterRequest{Character: character, Name: name},
		&api.CreateGuildRequest{Name: name, Founder: character},
		&api.JoinGuildRequest{Guild: guild, Character: character},
		&api.SetRankRequest{Guild: guild, Character: character, Rank: name},
		&api.LeaveGuildRequest{Guild: guild, Character: character},
		&api.DisbandGuildRequest{Guild: s.recent(s.guilds, 3), Heir: character},
		&api.CreatePlotRequest{Address: oneOf(s.Rand, "north", "south", "east", "west", "hill"), Owner: owner},
		&api.CreatePlotRequest{Address: name, Owner: character},
		&api.GivePlotRequest{Plot: plot, From: owner, To: oneOf(s.Rand, other, guild)},
		&api.DeletePlotRequest{Plot: s.recent(s.plots, oneOf(s.Rand, 2, 6))},
		transfer(mint(oneOf(s.Rand, guild, plot))),
		transfer(&api.Move{Move: &api.Move_SendParcel{SendParcel: &api.SendParcel{Parcel: parcel, Sender: character, Recipient: other}}}, mint(parcel),
			&api.Move{Move: &api.Move_PutComponent{PutComponent: &api.PutComponent{Key: parcel, Name: name, Component: &api.Component{}}}}),
		transfer(&api.Move{Move: &api.Move_CollectParcel{CollectParcel: &api.CollectParcel{Parcel: parcel, By: character}}}),
		transfer(&api.Move{Move: &api.Move_ReturnParcel{ReturnParcel: &api.ReturnParcel{Parcel: parcel, By: character}}}),
	))
}

func (s *town) note(request *api.Request, key int64) {
	switch {
	case key == 0:
	case request.GetCreateCharacter() != nil:
		s.characters = append(s.characters, key)
	case request.GetCreateGuild() != nil:
		s.guilds = append(s.guilds, key)
	default:
		s.plots = append(s.plots, key)
	}
}

func (r *testRealm) dumpOwners() (rows []string) {
	require.NoError(r.t, r.db.Gorm(r.t.Context()).Raw(`SELECT g::text FROM realm.guilds AS g
		UNION ALL SELECT m::text FROM realm.guild_members AS m UNION ALL SELECT p::text FROM realm.plots AS p
		UNION ALL SELECT (id, account_id, slot, name, deleted_at IS NULL)::text FROM realm.characters
		UNION ALL SELECT (id, status, sender_id, recipient_id, label)::text FROM realm.parcels
		UNION ALL SELECT (key_id, name)::text FROM realm.components ORDER BY 1`).Scan(&rows).Error)
	return append(rows, r.dump()...)
}

func TestCharactersGuildsPlotsAndMailEndTheSameInOneBatchAsOneByOne(t *testing.T) {
	t.Parallel()
	single, batched := newRealm(t), newRealm(t)
	s := &town{Rand: rand.New(rand.NewPCG(1, 0)), firstParcel: single.parcel}
	require.NoError(t, single.db.Gorm(t.Context()).Raw(`SELECT account_id FROM realm.keys WHERE id IN ? ORDER BY 1`, single.keys).Scan(&s.accounts).Error)
	codes := map[api.Code]int{}
	for range 20 {
		var requests []*api.Request
		var want []*api.Answer
		for len(requests) < 60 {
			if request := s.request(); request.Validate() == nil {
				answer := single.commit(request)[0]
				s.note(request, answer.Key)
				codes[answer.Refusal.GetCode()]++
				requests, want = append(requests, request), append(want, answer)
			}
		}
		for i, answer := range batched.commit(requests...) {
			require.True(t, want[i].EqualVT(answer), "%v\nalone: %v\nin a batch: %v", requests[i], want[i], answer)
		}
		require.Equal(t, single.dumpOwners(), batched.dumpOwners())
	}
	faults, err := recovery.Verify(t.Context(), batched.db)
	require.NoError(t, err)
	require.Empty(t, faults)
	for _, code := range []api.Code{api.Code_CODE_UNSPECIFIED, api.Code_NAME_TAKEN, api.Code_STILL_OWNS, api.Code_LAST_MEMBER, api.Code_IN_A_GUILD} {
		require.Greater(t, codes[code], 2, "the script must often meet %s", code)
	}
}

func TestTwoCharactersSwapNamesInOneBatch(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	rename := func(i int, name string) *api.Request {
		return api.NewRequest(&api.RenameCharacterRequest{Character: r.keys[i], Name: name})
	}
	for _, answer := range r.commit(rename(0, "spare"), rename(1, "alice"), rename(0, "bob")) {
		require.NoError(t, answer.Refusal.Err())
	}
	var names []string
	require.NoError(t, r.db.Gorm(t.Context()).Raw(`SELECT name FROM realm.characters WHERE id IN ? ORDER BY id`, r.keys).Scan(&names).Error)
	require.Equal(t, []string{"bob", "alice"}, names)
}
