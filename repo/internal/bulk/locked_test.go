package bulk_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/bulk"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestUpdateOfARowThatWasWrittenFromOutsideFailsAndLosesNothing(t *testing.T) {
	db := repotest.New(t)
	sql := db.Gorm(t.Context())
	require.NoError(t, sql.Create([]realm.Item{{ID: 1, Count: 1}, {ID: 2, Count: 1}}).Error)
	double := func(meanwhile string) error {
		return db.Pipeline(t.Context(), repo.Writing, func(sender repo.Sender) (*pgx.Batch, error) {
			items, read, write := bulk.Of[realm.Item]().Locked(2), &pgx.Batch{}, &pgx.Batch{}
			var before, after []*realm.Item
			items.Select(read, func(item *realm.Item) {
				before, after = append(before, item), append(after, &realm.Item{ID: item.ID, Count: 2 * item.Count})
			}, `WHERE id > 0`)
			require.NoError(t, sender.Send(read))
			items.Update(write, before, after)
			return write, sql.Exec(meanwhile).Error
		})
	}
	require.Equal(t, repo.Contention, repo.CodeOf(double(`UPDATE realm.items SET count = 5 WHERE id = 2`)))
	require.NoError(t, double(`SELECT`))

	var counts []int64
	require.NoError(t, sql.Model(&realm.Item{}).Order("id").Pluck("count", &counts).Error)
	require.Equal(t, []int64{2, 10}, counts)
}
