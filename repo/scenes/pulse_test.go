package scenes_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

func TestScenesWithOneHandleKeepTheirOwnPopulations(t *testing.T) {
	r := newRealm(t)
	ids := r.fill("plains", 2)
	r.ok(r.PulseScene(r.ctx, &api.ScenePulse{Scene: ids[0], Population: 3}))
	r.ok(r.PulseScene(r.ctx, &api.ScenePulse{Scene: ids[1], Population: 8}))
	r.ok(r.PulseScene(r.ctx, &api.ScenePulse{Scene: ids[1], Population: 0}))
	require.Equal(t, []int32{3, 0}, []int32{r.get(ids[0]).Population, r.get(ids[1]).Population})
}

func TestABatchOfPulsesCountsWhatItUpdatedAndNamesWhatIsGone(t *testing.T) {
	r := newRealm(t)
	live, dead := r.force(r.enqueue("plains", 0), ready), r.force(r.enqueue("plains", 0), failed)
	answer, err := r.PulseScenes(r.ctx, &api.PulseScenesRequest{Pulses: []*api.ScenePulse{
		{Scene: 99}, {Scene: live, Population: 1}, {Scene: dead}, {Scene: live, Population: 2},
	}})
	require.NoError(t, err)
	require.EqualExportedValues(t, &api.PulseScenesResponse{Updated: 2, Gone: []int64{dead, 99}}, answer)
	require.EqualValues(t, 2, r.get(live).Population)
}

func pulses(ids []int64) (pulses []*api.ScenePulse) {
	for _, id := range ids {
		pulses = append(pulses, &api.ScenePulse{Scene: id, Population: 1})
	}
	return pulses
}

// countUpdates returns a function that says how many UPDATE statements ran since its last call.
func (r *testRealm) countUpdates() func() int {
	r.exec(`CREATE TABLE updates ();
		CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO updates DEFAULT VALUES; RETURN NULL; END';
		CREATE TRIGGER tally AFTER UPDATE ON realm.scenes EXECUTE FUNCTION tally()`)
	return func() int { return int(r.db.Gorm(r.ctx).Exec(`DELETE FROM updates`).RowsAffected) }
}

func TestPulsesTakeOneStatementPerThousandOrPerBatchOf500To2500(t *testing.T) {
	r := newRealm(t)
	ids, updates := r.fill("plains", 2501), r.countUpdates()
	for _, c := range []struct{ scenes, batch, statements int32 }{{0, 0, 0}, {1000, 0, 1}, {1001, 0, 2}, {1000, 1, 2}, {2501, 9999, 2}} {
		answer, err := r.PulseScenes(r.ctx, &api.PulseScenesRequest{Pulses: pulses(ids[:c.scenes]), BatchSize: c.batch})
		require.NoError(t, err)
		require.EqualValues(t, c.scenes, answer.Updated)
		require.EqualValues(t, c.statements, updates(), c)
	}
}
