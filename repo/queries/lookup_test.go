package queries_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo/queries"
)

func keysOf(summaries []*api.Summary) (keys []int64) {
	for _, summary := range summaries {
		keys = append(keys, summary.Key)
	}
	return keys
}

func TestLookUpFindsLivingCharactersByKeyAndByNameAsTyped(t *testing.T) {
	t.Parallel()
	db := repotest.Open(t, repotest.WithBystanders(t))
	first := repotest.FillCharacters(t, db, 3)
	require.NoError(t, db.Gorm(t.Context()).Exec(`UPDATE realm.characters SET name = 'D''Élodie' WHERE id = ?`, first+1).Error)
	const deleted = api.FirstRealmID + 1
	found, err := queries.New(db).LookUp(t.Context(), &api.LookUpRequest{
		Names: []string{fmt.Sprint("hero", first+2), "Hero", "d’e\u0301lodie", "", "no  name!", "Zzbystander11"},
		Keys:  []int64{first, first + 3, deleted},
	})
	require.NoError(t, err)
	require.Equal(t, []int64{first + 2, first + 1, first}, keysOf(found.Summaries))
}

func TestPagesLeaveOutOnlyWhatDoesNotBelong(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), repotest.Open(t, repotest.WithBystanders(t))
	s, first := queries.New(db), repotest.FillCharacters(t, db, 5)
	require.NoError(t, db.Gorm(ctx).Exec(fmt.Sprintf(`
		INSERT INTO realm.hosts VALUES (1, 'east', '', 3, now(), now() + '1 hour'), (2, 'lapsed', '', 1, now(), now()), (3, 'west', '', 0, now(), now() + '1 hour');
		UPDATE realm.keys SET host_id = CASE id - %[1]d WHEN 1 THEN 2 ELSE 1 END WHERE id BETWEEN %[1]d AND %[1]d + 3;
		INSERT INTO realm.guilds VALUES (%[1]d, 'Owls');
		INSERT INTO realm.guild_members SELECT %[1]d + n, %[1]d, '' FROM generate_series(3, 0, -1) AS n`, first)).Error)

	walked, err := s.WalkCharacters(ctx, &api.WalkCharactersRequest{After: api.FirstRealmID, Limit: 3})
	require.NoError(t, err)
	require.Equal(t, []int64{api.FirstRealmID + 10, first, first + 1}, keysOf(walked.Summaries))

	online, err := s.ListOnline(ctx, &api.ListOnlineRequest{After: first, Limit: 1})
	require.NoError(t, err)
	require.Equal(t, []int64{first + 2}, keysOf(online.Summaries))
	require.EqualValues(t, 3, online.Count)

	roster, err := s.ListRoster(ctx, &api.ListRosterRequest{Guild: first, After: first, Limit: 2})
	require.NoError(t, err)
	require.Equal(t, []int64{first + 1, first + 2}, keysOf(roster.Summaries))

	guild, err := s.FindGuild(ctx, &api.FindGuildRequest{Key: first})
	require.NoError(t, err)
	require.Equal(t, []int32{4, 3}, []int32{guild.Members, guild.Online})

	hosts, err := s.ListLiveHosts(ctx, &api.ListLiveHostsRequest{After: 1})
	require.NoError(t, err)
	require.True(t, hosts.EqualVT(&api.LiveHosts{Hosts: []*api.LiveHost{{Host: 3, Name: "west"}}}), hosts)
}

func TestABadQueryAboutPlayersIsRefusedByField(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), queries.New(repotest.New(t))
	verdict := func(_ any, err error) string {
		return fmt.Sprint(api.RefusalOf(err).GetCode(), " ", api.RefusalOf(err).GetField())
	}
	require.Equal(t, "TOO_LARGE keys", verdict(s.LookUp(ctx, &api.LookUpRequest{Keys: make([]int64, api.MaxPageSize+1)})))
	require.Equal(t, "TOO_LARGE limit", verdict(s.WalkCharacters(ctx, &api.WalkCharactersRequest{Limit: api.MaxPageSize + 1})))
	require.Equal(t, "INVALID after", verdict(s.ListOnline(ctx, &api.ListOnlineRequest{After: -1})))
	require.Equal(t, "INVALID limit", verdict(s.ListLiveHosts(ctx, &api.ListLiveHostsRequest{Limit: -1})))
	require.Equal(t, "INVALID guild", verdict(s.ListRoster(ctx, &api.ListRosterRequest{})))
	require.Equal(t, "INVALID prefix", verdict(s.ListWorldKeys(ctx, &api.ListWorldKeysRequest{Prefix: "\x00"})))
	require.Equal(t, "INVALID name", verdict(s.FindGuild(ctx, &api.FindGuildRequest{Name: "Owls", Key: 1})))
	require.Equal(t, "NOT_FOUND name", verdict(s.FindGuild(ctx, &api.FindGuildRequest{Name: "Owls!"})))
	require.Equal(t, "NOT_FOUND key", verdict(s.FindGuild(ctx, &api.FindGuildRequest{Key: 1})))
}

func BenchmarkLookUp(b *testing.B) {
	for _, size := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			db := repotest.New(b)
			s, first := queries.New(db), repotest.FillCharacters(b, db, size)
			for _, by := range []string{"name", "key"} {
				b.Run(by, func(b *testing.B) {
					for b.Loop() {
						request := &api.LookUpRequest{Keys: []int64{first + rand.Int64N(int64(size))}}
						if by == "name" {
							request = &api.LookUpRequest{Names: []string{fmt.Sprint("hero", request.Keys[0])}}
						}
						found, err := s.LookUp(b.Context(), request)
						require.NoError(b, err)
						require.Len(b, found.Summaries, 1)
					}
				})
			}
		})
	}
}
