package bench

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// A step makes an actor's next request. Its last answer is in a.last.
type step func(a *actor) proto.Message

// Each feature's steps leave an actor as they found it.
var features = []struct {
	name  string
	steps []step
}{
	{"save", []step{func(a *actor) proto.Message { return a.stamp(a.play(itemsPerSave)) }}},
	{"save_all", []step{func(a *actor) proto.Message { return a.stamp(a.play(len(a.items))) }}},
	{"load", []step{func(a *actor) proto.Message { return &api.LoadRequest{Key: a.key} }}},
	{"list", []step{func(a *actor) proto.Message { return &api.ListCharactersRequest{Account: a.account} }}},
	{"relog", []step{
		func(a *actor) proto.Message { return &api.ReleaseRequest{Save: a.stamp(a.play(itemsPerSave))} },
		func(a *actor) proto.Message { return &api.ClaimRequest{Host: a.host, Key: a.key} },
	}},
	{"trade", []step{
		func(a *actor) proto.Message { return a.transfer(a.give(a.key, a.alt), pay(a.alt, a.key)) },
		func(a *actor) proto.Message { return a.transfer(a.give(a.alt, a.key), pay(a.key, a.alt)) },
	}},
	{"mail", []step{
		func(a *actor) proto.Message {
			a.parcel = a.newID()
			send := &api.SendParcel{Parcel: a.parcel, Sender: a.key, Recipient: a.alt}
			return a.transfer(&api.Move{Move: &api.Move_SendParcel{SendParcel: send}}, pay(a.key, a.parcel))
		},
		func(a *actor) proto.Message { return &api.ListParcelsRequest{Recipient: a.alt} },
		func(a *actor) proto.Message {
			return a.transfer(&api.Move{Move: &api.Move_CollectParcel{CollectParcel: &api.CollectParcel{Parcel: a.parcel, By: a.alt}}})
		},
	}},
	{"guild", []step{
		func(a *actor) proto.Message {
			return &api.JoinGuildRequest{Guild: a.guild, Character: a.key, Rank: "recruit"}
		},
		func(a *actor) proto.Message { return &api.LeaveGuildRequest{Guild: a.guild, Character: a.key} },
	}},
	{"plot", []step{
		func(a *actor) proto.Message { return &api.CreatePlotRequest{Address: a.newName(), Owner: a.key} },
		func(a *actor) proto.Message { return &api.DeletePlotRequest{Plot: a.last.Key} },
	}},
	{"rename", []step{func(a *actor) proto.Message { return &api.RenameCharacterRequest{Character: a.key, Name: a.newName()} }}},
	{"create", []step{
		(*actor).create,
		func(a *actor) proto.Message { return &api.DeleteCharacterRequest{Character: a.last.Key} },
	}},
	{"component", []step{func(a *actor) proto.Message {
		return a.stamp(&api.Data{Components: map[string]*api.Component{"journal": {Data: journal}}})
	}}},
}

// BenchmarkFeatures times every feature through every interface, for small and large characters,
// alone and in a crowd. The driver and the node share this process, and PostgreSQL is durable.
func BenchmarkFeatures(b *testing.B) {
	for _, items := range []int{5, 2000} {
		for _, through := range interfaces {
			b.Run(fmt.Sprintf("items=%d/%s", items, through.name), func(b *testing.B) {
				database := pgtest.Private(b).ConnectionString("postgres")
				require.NoError(b, repotest.Migrate(database))
				node := servertest.Start(b, func(c *config.Config) {
					c.Persistence.ConnectionString, c.Hosts.Lease = database, never // actors do not pulse
				})
				host, send := through.open(b, node)
				crowd := newActors(b, node, host, send, 64, items)
				for _, feature := range features {
					for _, actors := range [][]*actor{crowd[:1], crowd} {
						b.Run(fmt.Sprintf("%s/at_once=%d", feature.name, len(actors)), func(b *testing.B) {
							for b.Loop() {
								perform(b, send, actors, feature.steps...)
							}
							b.ReportMetric(0, "ns/op")
							b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(actors)*len(feature.steps)), "µs/request")
						})
					}
				}
			})
		}
	}
}

// perform takes all actors through each step together.
func perform(t testing.TB, send sender, actors []*actor, steps ...step) {
	for _, step := range steps {
		requests := make([]proto.Message, len(actors))
		for i, a := range actors {
			requests[i] = step(a)
		}
		answers, err := send(requests)
		require.NoError(t, err)
		for i, a := range actors {
			a.hear(answers[i])
		}
	}
}
