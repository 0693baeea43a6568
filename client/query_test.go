package client_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
)

func TestALookUpFindsCharactersByNameAndByKey(t *testing.T) {
	g := startGame(t)
	alice, bob := g.NewPlayer(0), g.NewCharacter(nil)
	found := clienttest.Await[client.LookedUp](g, g.LookUp([]string{"Nobody", alice.About.GetCharacter().Name}, bob)).Summaries
	require.Len(t, found, 2)
	require.Equal(t, []int64{alice.Key(), g.ID(), bob, 0}, []int64{found[0].Key, found[0].Host, found[1].Key, found[1].Host})
}
