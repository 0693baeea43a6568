// Command ranger is a game server that keeps a typed component on a world key, over the network.
// Each run adds its arguments to the logbook.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/nexus/nexus/client"
)

// A Logbook is the game's own data, of which nexus knows nothing.
type Logbook struct {
	Patrols   int
	Sightings []string
}

var logbook = client.Component[Logbook]{Name: "logbook", Version: 1}

func main() {
	nexus := flag.String("nexus", "127.0.0.1:7450", "the address of nexus; the API key is read from NEXUS_API_KEY")
	flag.Parse()
	if err := patrol(*nexus, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func patrol(nexus string, sightings []string) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	host, err := client.Connect(ctx, client.Options{Addrs: []string{nexus}, Key: os.Getenv("NEXUS_API_KEY"), Name: "ranger"})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, host.Close(ctx)) }() // saves what changed

	host.ClaimWorld("lodge")
	for ctx.Err() == nil {
		for event := range host.Poll() {
			switch event := event.(type) {
			case client.Refused:
				return event.Refusal
			case client.Claimed:
				return logbook.Update(event.Claim.Components, func(book *Logbook) {
					book.Patrols++
					book.Sightings = append(book.Sightings, sightings...)
					fmt.Printf("patrol %d has on record %q\n", book.Patrols, book.Sightings)
				})
			}
		}
		select {
		case <-host.Ready():
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
