package main

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nexus/nexus/entity"
)

const (
	tick        = 20 * time.Millisecond
	mayflyTicks = 10
)

// populate fills the wilds on the first start.
func populate(ctx context.Context, store *entity.Store) error {
	creatures, err := entity.TableOf[Creature](store)
	if err != nil {
		return err
	}
	found, err := creatures.Query(ctx, entity.Filter{}, "", 1)
	if err != nil || len(found.Rows) > 0 {
		return err
	}
	return creatures.Upsert(ctx, &Creature{Species: "wolf"}, &Creature{Species: "elk"}, &Creature{Species: "mayfly"})
}

type wilds struct {
	world     *entity.World
	creatures entity.Table[Creature]
	fossils   entity.Table[Fossil]
	alive     map[int64]*Creature
}

// play is the game loop. Once it returns, nexus makes the final save.
func play(ctx context.Context, store *entity.Store) error {
	w, err := load(ctx, store)
	if err != nil {
		return err
	}
	defer w.report("leaving")
	for ticks := time.Tick(tick); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		if err := w.world.Poll(); err != nil {
			return err
		}
		for _, c := range w.alive {
			c.Age++
			c.Trail = append(c.Trail[max(0, len(c.Trail)-2):], rand.N(100))
			if c.Species == "mayfly" && c.Age >= mayflyTicks {
				w.fossilise(c)
			}
		}
	}
}

func load(ctx context.Context, store *entity.Store) (w *wilds, err error) {
	w = &wilds{alive: map[int64]*Creature{}}
	if w.creatures, err = entity.TableOf[Creature](store); err != nil {
		return nil, err
	}
	if w.fossils, err = entity.TableOf[Fossil](store); err != nil {
		return nil, err
	}
	if w.world, err = store.ClaimWorld(ctx, "wilds", entity.WorldOptions{SaveInterval: time.Minute}); err != nil {
		return nil, err
	}
	tracked, err := entity.Track(w.world, w.creatures, func() iter.Seq[*Creature] { return maps.Values(w.alive) }, (*Creature).clone)
	if err != nil {
		return nil, err
	}
	stored, err := tracked.Load(ctx, entity.Filter{})
	if err != nil {
		return nil, err
	}
	for _, c := range stored {
		w.alive[c.ID] = c
	}
	fossils, err := w.fossils.All(ctx)
	fmt.Println("fossils:", len(fossils))
	w.report("found")
	return w, err
}

// fossilise is a critical operation: no crash leaves both the creature and its fossil.
func (w *wilds) fossilise(c *Creature) {
	id, fossil := c.ID, &Fossil{Species: c.Species}
	err := w.world.Critical(func(ctx context.Context, tx *entity.Tx) error {
		if err := w.creatures.In(tx).Delete(ctx, id); err != nil {
			return err
		}
		return w.fossils.In(tx).Upsert(ctx, fossil)
	}, func(err error) {
		if err != nil {
			w.alive[id] = c
			return
		}
		fmt.Printf("a %s became fossil %d\n", fossil.Species, fossil.ID)
	})
	if err == nil {
		delete(w.alive, id) // set aside until the answer comes
	}
}

func (w *wilds) report(verb string) {
	var creatures []Creature
	for _, id := range slices.Sorted(maps.Keys(w.alive)) {
		creatures = append(creatures, *w.alive[id])
	}
	fmt.Println(verb+":", creatures)
}
