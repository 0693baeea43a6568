package writebehind_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nexus/nexus/writebehind"
)

// printer is a store that prints its batches, and merges saves by keeping the later.
type printer struct{}

type outcomes = []writebehind.Outcome[string]

func (printer) Commit(_ context.Context, batch []string) (outcomes, error) {
	fmt.Printf("commit %q\n", batch)
	out := make(outcomes, len(batch))
	for i, work := range batch {
		out[i].Answer = "stored " + work
	}
	return out, nil
}

func (printer) Load(_ context.Context, batch []string) (outcomes, error) {
	return make(outcomes, len(batch)), nil
}

func (printer) Abandon(_ context.Context, batch []string, _ []writebehind.Key) (outcomes, error) {
	return make(outcomes, len(batch)), nil
}

func (printer) Merge(_, arriving string) (string, int, bool) { return arriving, len(arriving), true }

func Example() {
	const alice, bob = 1, 2
	queue := writebehind.New(printer{}, writebehind.Options{})
	submit := func(kind writebehind.Kind, work string, keys ...writebehind.Key) {
		_, err := queue.Submit(writebehind.Set[string, string]{
			Kind: kind, Keys: keys, Bytes: len(work), Work: work,
			Done: func(answer string) { fmt.Printf("%s: %s\n", work, answer) },
		})
		if err != nil {
			log.Fatal(err)
		}
	}

	release := queue.Hold()
	submit(writebehind.Save, "level 1", alice)
	submit(writebehind.Save, "level 2", alice)
	submit(writebehind.Transfer, "trade", alice, bob)
	release()

	if err := queue.Drain(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// commit ["level 2" "trade"]
	// level 1: stored level 2
	// level 2: stored level 2
	// trade: stored trade
}
