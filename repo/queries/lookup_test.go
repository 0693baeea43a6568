package queries_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo/queries"
)

func TestLookUpFindsCharactersByNameAndKey(t *testing.T) {
	db := repotest.Open(t, repotest.WithBystanders(t))
	first := repotest.FillCharacters(t, db, 3)
	found, err := queries.New(db).LookUp(t.Context(), &api.LookUpRequest{Names: []string{fmt.Sprint("hero", first+2)}, Keys: []int64{first, first + 3}})
	require.NoError(t, err)
	require.Len(t, found.Summaries, 2)
	require.Equal(t, []int64{first + 2, first}, []int64{found.Summaries[0].Key, found.Summaries[1].Key})
}
