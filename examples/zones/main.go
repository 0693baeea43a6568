// Command zones is a realm in miniature: a world server that routes a party, and zone servers
// that host it. Each is a process of its own. See docs/scenes.md for how to run them.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/nexus/nexus/client"
)

const (
	worldName = "aldmere"
	tick      = 50 * time.Millisecond
)

func main() {
	log.SetFlags(0)
	log.SetOutput(os.Stdout)
	nexus := flag.String("nexus", "127.0.0.1:7450", "the address of nexus; the API key is read from NEXUS_API_KEY")
	flag.Parse()
	options := client.Options{Addrs: []string{*nexus}, Key: os.Getenv("NEXUS_API_KEY"), SaveInterval: 4 * tick}
	if err := run(options, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(options client.Options, args []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	switch {
	case len(args) == 2 && args[0] == "zone":
		options.Name = args[1]
		return runZone(ctx, options)
	case len(args) >= 2 && args[0] == "world":
		options.Name = worldName
		return runWorld(ctx, options, args[1:])
	}
	return errors.New("usage: zones [-nexus ADDRESS] (zone NAME | world ACCOUNT_ID...)")
}

// closeHost saves everyone who is still playing.
func closeHost(host *client.Host) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return host.Close(ctx)
}
