package main

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/nexus/nexus/client"
)

// A zone is a zone server. Its loop never waits for nexus.
type zone struct {
	host    *client.Host
	scenes  map[int64]string        // names, by id
	players map[*client.Claim]int64 // the scene that each is in
	orders  map[client.Ticket]order // those that wait for an answer
}

func runZone(ctx context.Context, options client.Options) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	orders := make(chan order)
	go func() { _ = http.Serve(listener, receive(orders)) }()

	options.Address = listener.Addr().String()
	host, err := client.Connect(ctx, options)
	if err != nil {
		return err
	}
	z := &zone{host, map[int64]string{}, map[*client.Claim]int64{}, map[client.Ticket]order{}}
	for ticks := time.Tick(tick); ; {
		select {
		case <-ctx.Done():
			return closeHost(host)
		case o := <-orders:
			z.obey(o)
		case <-ticks:
			for event := range host.Poll() {
				z.handle(event)
			}
			z.play()
		}
	}
}

func (z *zone) play() {
	populations := make(map[int64]int32)
	for scene := range z.scenes {
		populations[scene] = 0
	}
	for player, scene := range z.players {
		player.State.Progress.Xp++
		populations[scene]++
	}
	if z.host.Pending() > 0 {
		return // so that an outage does not pile up requests
	}
	z.host.Scenes().PulseAll(populations)
	if len(z.players) == 0 { // a busy server leaves new scenes to the idle ones
		z.host.Scenes().Dequeue(worldName)
	}
}

func (z *zone) obey(o order) {
	switch player := z.host.Claimed(o.Character); {
	case o.To == 0 && z.scenes[o.Scene] == "":
		o.done <- errors.New("that scene is not here")
	case o.To == 0 && player == nil:
		z.orders[z.host.Claim(o.Character)] = o
	case o.To == 0:
		z.enter(player, o.Scene)
		o.done <- nil
	case player == nil:
		o.done <- nil
	default:
		delete(z.players, player) // what is played from here on would miss the last save
		z.orders[player.HandOff(o.To, 0)] = o
	}
}

func (z *zone) handle(event client.Event) {
	switch event := event.(type) {
	case client.SceneDequeued:
		z.scenes[event.Scene.Id] = event.Scene.Name // a real game loads it first
		z.host.Scenes().SetReady(event.Scene, 0)
	case client.ScenesPulsed:
		for _, scene := range event.Gone {
			z.unload(scene)
		}
	case client.Claimed:
		z.enter(event.Claim, z.orders[event.Ticket].Scene)
		z.reply(event.Ticket, nil)
	case client.Released:
		log.Printf("%d left with %d xp", event.Claim.Key(), event.Claim.State.Progress.Xp)
		z.reply(event.Ticket, nil)
	case client.Refused:
		z.reply(event.Ticket, event.Refusal)
	case client.Lost:
		delete(z.players, event.Claim)
	}
}

func (z *zone) enter(player *client.Claim, scene int64) {
	z.players[player], player.State.Position.Zone = scene, z.scenes[scene]
	log.Printf("%d entered the %s with %d xp", player.Key(), z.scenes[scene], player.State.Progress.Xp)
}

func (z *zone) unload(gone int64) {
	delete(z.scenes, gone)
	for player, scene := range z.players {
		if scene == gone {
			delete(z.players, player)
			player.LogOut()
		}
	}
}

func (z *zone) reply(ticket client.Ticket, err error) {
	if o, ok := z.orders[ticket]; ok {
		delete(z.orders, ticket)
		o.done <- err
	}
}
