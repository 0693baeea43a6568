// Gameserver is a small game on nexus, played by typing commands. Start `nexus dev`, and then:
//
//	NEXUS_API_KEY=... go run ./examples/gameserver
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/nexus/nexus/client"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:7450", "where nexus listens")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *addr, os.Getenv("NEXUS_API_KEY"), os.Stdin, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, addr, key string, in io.Reader, out io.Writer) error {
	host, err := client.Connect(ctx, client.Options{Addrs: []string{addr}, Key: key, Name: "gameserver"})
	if err != nil {
		return err
	}
	fmt.Fprintln(out, usage)
	g := &game{host: host, out: out, online: map[string]*client.Claim{}, signUps: map[client.Ticket]string{}}
	g.loop(ctx, lines(in))

	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return host.Close(drain) // This saves everyone, or names those it could not.
}

// loop is the only goroutine that touches the host or a character.
func (g *game) loop(ctx context.Context, commands <-chan string) {
	for ticks := time.Tick(50 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case command, ok := <-commands:
			if !ok {
				return
			}
			g.obey(command)
		case <-ticks:
			for event := range g.host.Poll() {
				g.handle(event)
			}
		}
	}
}

func lines(in io.Reader) <-chan string {
	read := make(chan string)
	go func() {
		defer close(read)
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			read <- scanner.Text()
		}
	}()
	return read
}
