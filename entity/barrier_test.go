package entity_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

func TestNoSnapshotOverwritesACriticalOperation(t *testing.T) {
	t.Parallel()
	for name, commitReplyLostAfter := range map[string]string{
		"with no fault":                            "",
		"when the operation's reply is lost":       "Deposit", // the row that the operation reads
		"when an earlier snapshot's reply is lost": "INSERT 0 2",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			link := newLink(t, newDatabase(t))
			v := claimVault(t, open(t, configFor(link.database)), entity.WorldOptions{})
			link.dropCommitReply(commitReplyLostAfter, nil)
			v.add(&Chest{ID: 1, Label: "Deposit", Gold: 10}, &Chest{ID: 2})

			require.NoError(t, v.Save(nil)) // captured before, with 10 gold
			answers := v.deposit(100)
			v.live[1].Label = "dirty, and stale until the deposit is applied"
			assert.Equal(t, 1, v.written())

			assert.Equal(t, []error{nil}, *answers)
			assert.Equal(t, &Chest{ID: 1, Label: v.live[1].Label, Gold: 110}, all(t, v.chests)[0])
			assert.Equal(t, commitReplyLostAfter != "", link.drops() == 1)
		})
	}
}

func TestAnEarlierSnapshotLeavesAnOperationWhoseReplyWasLostAsTheLastWord(t *testing.T) {
	t.Parallel()
	link := newLink(t, newDatabase(t))
	v := claimVault(t, open(t, configFor(link.database)), entity.WorldOptions{})
	link.dropCommitReply("Deposit", nil)
	v.add(&Chest{ID: 1, Label: "Deposit", Gold: 10})
	require.NoError(t, v.Save(nil))
	answers := v.deposit(100)
	require.NoError(t, v.Abandon(t.Context())) // so that no later snapshot can mend anything

	assert.Equal(t, []error{nil}, *answers)
	assert.Equal(t, 1, link.drops())
	assert.EqualValues(t, 110, all(t, v.chests)[0].Gold)
}

func TestACriticalOperationWhoseCommitReplyIsLostRunsOnce(t *testing.T) {
	t.Parallel()
	link := newLink(t, newDatabase(t))
	store := open(t, configFor(link.database))
	v, deeds, deed := claimVault(t, store, entity.WorldOptions{}), tableOf[Deed](t, store), &Deed{ID: 1}
	link.dropCommitReply("INSERT 0 1", nil)
	runs, answers := 0, []error{}
	require.NoError(t, v.Critical(func(ctx context.Context, tx *entity.Tx) error {
		runs++
		return deeds.In(tx).Upsert(ctx, deed)
	}, func(err error) { answers = append(answers, err) }))
	v.written()
	assert.Equal(t, []error{nil}, answers)
	assert.Equal(t, [2]int{1, 1}, [2]int{runs, link.drops()})
	assert.Equal(t, []*Deed{deed}, all(t, deeds))
}

func TestACriticalOperationCutOffBeforeItsCommitRunsAgain(t *testing.T) {
	t.Parallel()
	database := newDatabase(t)
	store, outside := open(t, configFor(database)), repotest.Open(t, database)
	v, deeds, deed := claimVault(t, store, entity.WorldOptions{}), tableOf[Deed](t, store), &Deed{ID: 1}
	runs, answers := 0, []error{}
	require.NoError(t, v.Critical(func(ctx context.Context, tx *entity.Tx) error {
		err := deeds.In(tx).Upsert(ctx, deed)
		if runs++; runs == 1 {
			assert.NoError(t, outside.Gorm(ctx).Exec(`SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
				WHERE datname = current_database() AND state = 'idle in transaction'`).Error)
		}
		return err
	}, func(err error) { answers = append(answers, err) }))
	v.written()
	assert.Equal(t, []error{nil}, answers)
	assert.Equal(t, 2, runs)
	assert.Equal(t, []*Deed{{ID: 1, Version: 1}}, all(t, deeds))
}

func TestALostReplyAndThenALostClaimIsAnUnknownOutcomeThatNothingOverwrites(t *testing.T) {
	t.Parallel()
	database := newDatabase(t)
	link, outside := newLink(t, database), repotest.Open(t, database)
	v := claimVault(t, open(t, configFor(link.database)), entity.WorldOptions{})
	v.add(&Chest{ID: 1, Gold: 10})
	v.written()
	link.dropCommitReply("INSERT 0 1", func() {
		assert.NoError(t, outside.Gorm(t.Context()).Exec(`UPDATE realm.keys SET epoch = epoch + 1`).Error)
	})
	answers := v.deposit(100)
	v.live[1].Label = "stale"
	requireRefused(t, save(t, v.World).Err, api.Code_CLAIM_LOST, "has ended")
	require.ErrorIs(t, (*answers)[0], entity.ErrOutcomeUnknown)
	assert.Equal(t, []*Chest{{ID: 1, Gold: 110}}, all(t, v.chests))
}

func TestAnEntityThatReturnsToItsOldValueAfterACriticalOperationIsSaved(t *testing.T) {
	t.Parallel()
	v := newVault(t)
	v.add(&Chest{ID: 1, Gold: 10})
	v.written()
	answers := v.deposit(100)
	pollUntil(t, v.World, func() bool { return len(*answers) > 0 })
	v.live[1].Gold = 10
	v.written()
	assert.Equal(t, []*Chest{{ID: 1, Gold: 10}}, all(t, v.chests))
}

func TestAFailedCriticalOperationChangesNothingAndSavingGoesOn(t *testing.T) {
	t.Parallel()
	v := newVault(t)
	v.add(&Chest{ID: 1, Gold: 10})
	v.written()
	overdrawn := v.deposit(-11)
	var panicked error
	require.NoError(t, v.Critical(func(ctx context.Context, tx *entity.Tx) error {
		assert.NoError(t, v.chests.In(tx).Delete(ctx, 1))
		panic("a bug")
	}, func(err error) { panicked = err }))
	v.deposit(5)
	v.written()
	assert.ErrorContains(t, (*overdrawn)[0], "chests_gold_check")
	assert.ErrorContains(t, panicked, "a bug")
	assert.Equal(t, []*Chest{{ID: 1, Gold: 15}}, all(t, v.chests))
}

func TestAWorldsUnansweredRequestsAreCapped(t *testing.T) {
	t.Parallel()
	v := newVault(t)
	var err error
	for asked := 0; err == nil; asked++ {
		require.LessOrEqual(t, asked, 4096)
		err = v.Save(nil)
	}
	requireRefused(t, err, api.Code_BUSY, "unanswered")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorContains(t, v.Close(ended), `"vault" is unsaved`)
}

func TestASnapshotCutOffInMidWriteIsWrittenAgain(t *testing.T) {
	t.Parallel()
	database := newDatabase(t)
	exec(t, database, `CREATE SEQUENCE game.tries;
		CREATE FUNCTION game.cut() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF nextval('game.tries') % 2 = 1 THEN PERFORM pg_terminate_backend(pg_backend_pid()); END IF;
			RETURN NULL;
		END $$;
		CREATE TRIGGER cut AFTER INSERT ON game.chests EXECUTE FUNCTION game.cut()`)
	v := claimVault(t, open(t, configFor(database)), entity.WorldOptions{})
	v.add(&Chest{ID: 1})
	assert.Equal(t, 1, v.written())
	require.NoError(t, v.chests.Upsert(t.Context(), &Chest{ID: 2}), "and so is a plain write")
	assert.Len(t, all(t, v.chests), 2)
}
