package recipes_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/examples/recipes"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestAWhisperFindsItsPlayerByNameOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	east, west := clienttest.Connect(t, node), clienttest.Connect(t, node)
	alice, bob, carol := east.NewPlayer(0), west.NewPlayer(0), east.NewPlayer(0)
	clienttest.Await[client.Released](east, carol.LogOut())
	var heard []string
	var failures []api.Code
	speaker := &recipes.Whispers{Host: east.Host, NotHeard: func(_ int64, _ string, why api.Code) { failures = append(failures, why) }}
	listener := &recipes.Whispers{Host: west.Host, Heard: func(to *client.Claim, from int64, text string) {
		require.Equal(t, []int64{bob.Key(), alice.Key()}, []int64{to.Key(), from})
		heard = append(heard, text)
	}}

	speaker.Whisper(alice, bob.About.GetCharacter().Name, "Hello")
	speaker.Whisper(alice, bob.About.GetCharacter().Name, "again")
	speaker.Whisper(alice, "Nobody", "Hello")
	speaker.Whisper(alice, carol.About.GetCharacter().Name, "Hello")
	for len(failures) < 2 {
		speaker.Handle(clienttest.Next[client.Event](east))
	}
	for len(heard) < 2 {
		listener.Handle(clienttest.Next[client.Event](west))
	}
	require.Equal(t, []api.Code{api.Code_NOT_FOUND, api.Code_OFFLINE}, failures)
	require.Equal(t, []string{"Hello", "again"}, heard)
}
