package receipts_test

import (
	"errors"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/receipts"
	"github.com/nexus/nexus/repo/realm"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestAResendGetsTheAnswerThatTheFirstReleaseStored(t *testing.T) {
	ctx, database := t.Context(), pgtest.Empty(t)
	dump, err := os.ReadFile("../../../tests/testdata/release/v0.1.0/realm.sql")
	require.NoError(t, err)
	conn, err := pgx.Connect(ctx, database)
	require.NoError(t, err)
	_, err = conn.Exec(ctx, string(dump))
	require.NoError(t, errors.Join(err, conn.Close(ctx)))
	db := repotest.Open(t, database)
	for _, schema := range migrations.BuiltIn() {
		_, err := schema.Apply(db.Gorm(ctx))
		require.NoError(t, err)
	}

	var first account.Account
	require.NoError(t, db.Gorm(ctx).First(&first).Error)
	direct := &api.CreateAccountRequest{Operation: "01a2e1f1-4557-763e-b618-35a980748d97", Email: first.Email, Username: first.Username}
	created := &api.Account{}
	require.NoError(t, receipts.Once(ctx, db, direct, created, func(repo.Tx) error { return errors.New("it ran again") }))
	assert.Equal(t, first.ID, created.Id)

	store := realm.NewForCommand(db, config.Default())
	queued, refusal := store.Prepare(&api.Request{Request: &api.Request_CreateCharacter{CreateCharacter: &api.CreateCharacterRequest{
		Operation: "01a2e1f1-4a12-7653-9a27-d663170dc5d5", Account: 2, Name: "Borin", Template: "warrior",
	}}})
	require.Nil(t, refusal)
	outcomes, err := store.Commit(ctx, []realm.Work{queued})
	require.NoError(t, err)
	require.Nil(t, outcomes[0].Answer.Refusal, "running it again would find the name taken")
	assert.EqualValues(t, 10000001001, outcomes[0].Answer.Key)
}
