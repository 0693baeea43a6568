package admin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/signon"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
)

func TestASessionFollowsItsAccountInASharedDatabase(t *testing.T) {
	t.Parallel()
	c := config.Default()
	c.Persistence.ConnectionString, c.Persistence.AccountConnectionString = repotest.Migrated(t), repotest.Migrated(t)
	db, err := repo.OpenRealm(t.Context(), c.Persistence, 0)
	require.NoError(t, err)
	defer db.Close()
	commands := admin.New(db, realm.NewForCommand(db, c), signon.New(db), nil)
	ctx := admin.As(t.Context(), admin.Caller{Name: "root", Channel: admin.CLI, Role: account.Administrator})
	_, err = commands.AddAccount(ctx, &adminapi.AddAccountRequest{Role: "GameMaster", Account: &api.CreateAccountRequest{Username: "ada", Password: "correct horse"}})
	require.NoError(t, err)
	token, err := commands.SignIn(ctx, "ada", "correct horse")
	require.NoError(t, err)
	sessions, err := commands.Sessions(ctx, nil)
	require.NoError(t, err)
	assert.Equal(t, "ada", sessions[admin.SessionOf(token)].Name)

	_, err = commands.LockAccount(ctx, &adminapi.AccountRequest{Account: "ada"})
	require.NoError(t, err)
	sessions, err = commands.Sessions(ctx, nil)
	require.NoError(t, err)
	assert.Empty(t, sessions)
}
