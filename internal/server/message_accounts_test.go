package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

func TestATransferCannotJoinAMessageToASharedAccount(t *testing.T) {
	z := newRig(t, func(c *config.Config) {
		c.Persistence.ConnectionString, c.Persistence.AccountConnectionString = repotest.Migrated(t), repotest.Migrated(t)
		db := must(repo.OpenRealm(t.Context(), c.Persistence, 1))(t)
		require.NoError(t, db.Pair(t.Context()))
		require.NoError(t, db.Close())
	}).zone()
	message := &api.Move{Move: &api.Move_Message{Message: &api.Message{Topic: "trade"}}}
	answers := must(z.try(z.round(moving(mint(z.account(), 1), message), moving(message))))(t).Answers
	require.Equal(t, api.Code_ACROSS_DATABASES, answers[0].Refusal.GetCode())
	require.Equal(t, []int32{0}, answers[1].Undelivered)
}
