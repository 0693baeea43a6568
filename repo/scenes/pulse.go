package scenes

import (
	"context"
	"maps"
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// PulseScene records a scene's population.
func (d *Directory) PulseScene(ctx context.Context, r *api.ScenePulse) (*api.Scene, error) {
	if err := check(atLeast("population", r.Population, 0)); err != nil {
		return nil, err
	}
	return transact(ctx, d, func(tx repo.Tx) (*api.Scene, error) {
		return update(tx, r.Scene, map[string]any{"population": r.Population})
	})
}

// PulseScenes records many populations with one statement for each batch, and says which scenes are gone.
func (d *Directory) PulseScenes(ctx context.Context, r *api.PulseScenesRequest) (*api.PulseScenesResponse, error) {
	if err := check(atMost("pulses", len(r.Pulses), api.MaxScenePulses)); err != nil {
		return nil, err
	}
	populations := make(map[int64]int32, len(r.Pulses))
	for i, pulse := range r.Pulses {
		if err := check(atLeast("population", pulse.GetPopulation(), 0).At("pulses", i)); err != nil {
			return nil, err
		}
		populations[pulse.GetScene()] = pulse.GetPopulation()
	}
	// In order of id, so that overlapping pulses do not deadlock.
	ids := slices.Sorted(maps.Keys(populations))
	return transact(ctx, d, func(tx repo.Tx) (*api.PulseScenesResponse, error) {
		answer := &api.PulseScenesResponse{}
		for batch := range slices.Chunk(ids, pulseSize.of(r.BatchSize)) {
			if err := pulse(tx, batch, populations, answer); err != nil {
				return nil, err
			}
		}
		return answer, nil
	})
}

func pulse(tx repo.Tx, ids []int64, populations map[int64]int32, answer *api.PulseScenesResponse) error {
	counts := make([]int32, len(ids))
	for i, id := range ids {
		counts[i] = populations[id]
	}
	var updated []realm.Scene
	err := tx.Raw(`UPDATE realm.scenes AS s SET population = u.population
		FROM unnest(CAST(? AS bigint[]), CAST(? AS integer[])) AS u (id, population)
		WHERE s.id = u.id RETURNING s.id, s.status`, &ids, &counts).Scan(&updated).Error
	if err != nil {
		return err
	}
	answer.Updated += int64(len(updated))
	live := make(map[int64]bool, len(updated))
	for _, scene := range updated {
		live[scene.ID] = scene.Status != realm.SceneFailed
	}
	for _, id := range ids {
		if !live[id] {
			answer.Gone = append(answer.Gone, id)
		}
	}
	return nil
}
