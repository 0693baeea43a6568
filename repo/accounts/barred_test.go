package accounts_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
)

func TestOnlyALockOrASuspensionInForceBarsAnAccount(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	for _, name := range []string{"briefly", "forever", "free", "served", "later", "locked"} {
		require.NoError(t, create(t, db, name, ""))
	}
	require.NoError(t, db.Gorm(t.Context()).Exec(`
		UPDATE account.accounts SET locked_at = now() WHERE id = 6;
		INSERT INTO account.suspensions (account_id, starts_at, ends_at, reason, imposed_by) VALUES
			(1, '2020-01-01Z', '2120-01-01Z', 'spam', 'gm'), (2, '2020-01-01Z', NULL, 'botting', 'gm'),
			(4, '2020-01-01Z', '2020-02-01Z', 'spam', 'gm'), (5, '2120-01-01Z', NULL, 'spam', 'gm')`).Error)

	got, batch := map[int64]string{}, &pgx.Batch{}
	accounts.ReadBars(batch, []int64{1, 2, 3, 4, 5, 6, 404}, func(id int64, barred *api.Refusal) { got[id] = barred.GetMessage() })
	require.NoError(t, db.Transact(t.Context(), func(tx repo.Tx) error { return tx.Send(batch) }))
	require.Equal(t, map[int64]string{
		1: "the account is suspended until 2120-01-01T00:00:00Z: spam", 2: "the account is suspended: botting",
		3: "", 4: "", 5: "", 6: "the account is locked",
	}, got)
}
