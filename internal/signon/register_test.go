package signon_test

import (
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/signon"
	"github.com/nexus/nexus/internal/testkit/relay"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

func TestAResentRegistrationIsNotToldThatItsOwnNameIsTaken(t *testing.T) {
	t.Parallel()
	service := signon.New(repotest.New(t))
	request := &api.CreateAccountRequest{Operation: uuid.Must(uuid.NewV7()).String(), Username: "Alice", Password: password}
	first, err := service.CreateAccount(t.Context(), request)
	require.NoError(t, err)
	stored, err := service.SignOn(t.Context(), &api.SignOnRequest{Login: "alice", Password: password})
	require.NoError(t, err)
	require.EqualExportedValues(t, stored, first)

	request.Password = "the receipt knows nothing of it"
	again, err := service.CreateAccount(t.Context(), request)
	require.NoError(t, err)
	require.EqualExportedValues(t, first, again)

	request.Username = "Bob"
	_, err = service.CreateAccount(t.Context(), request)
	require.Equal(t, api.Code_OPERATION_REUSED, api.RefusalOf(err).GetCode())
	_, err = service.CreateAccount(t.Context(), &api.CreateAccountRequest{Username: "Alice"})
	require.Equal(t, api.Code_NAME_TAKEN, api.RefusalOf(err).GetCode())
}

func TestARegistrationSurvivesALostCommit(t *testing.T) {
	t.Parallel()
	var lose atomic.Int64
	service := signon.New(repotest.Open(t, relay.LoseCommits(t, repotest.Migrated(t), &lose)))
	lose.Store(1)
	created, err := service.CreateAccount(t.Context(), &api.CreateAccountRequest{Username: "Alice"})
	require.NoError(t, err)
	require.Zero(t, lose.Load())
	require.EqualValues(t, 1, created.Id)
}
