package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strconv"
	"strings"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// A world is a world server with one party. It runs no simulation, so it waits for each answer.
type world struct {
	host  *client.Host
	party []int64
}

func runWorld(ctx context.Context, options client.Options, accounts []string) error {
	host, err := client.Connect(ctx, options)
	if err != nil {
		return err
	}
	w := &world{host: host}
	return errors.Join(w.adventure(ctx, accounts), closeHost(host))
}

func (w *world) adventure(ctx context.Context, accounts []string) error {
	for _, account := range accounts {
		character, err := w.characterOf(ctx, account)
		if err != nil {
			return fmt.Errorf("account %s: %w", account, err)
		}
		w.party = append(w.party, character)
	}
	meadow, err := w.enterMeadow(ctx)
	if err != nil {
		return err
	}
	crypt, err := w.openCrypt(ctx)
	if err != nil {
		return err
	}
	for _, character := range w.party {
		// If either server dies between these two steps, the character is free again within a lease.
		if err := errors.Join(order{Character: character, To: crypt.Host}.send(ctx, meadow.Address),
			order{Character: character, Scene: crypt.Id}.send(ctx, crypt.Address)); err != nil {
			log.Println(err)
		}
	}
	log.Println("the party is in the crypt: kill its zone server")

	err = until(ctx, func() (bool, error) {
		instance, err := w.instance(ctx)
		return instance == nil, err
	})
	if err == nil {
		_, err = w.enterMeadow(ctx)
	}
	return err
}

// enterMeadow routes the party to the open zone, asking for a copy for as long as there is none.
func (w *world) enterMeadow(ctx context.Context) (meadow *api.Scene, err error) {
	err = until(ctx, func() (bool, error) {
		found, err := await[client.ScenesListed](ctx, w.host,
			w.host.Scenes().Available(&api.ListAvailableScenesRequest{World: worldName, Name: "meadow", Capacity: 100}))
		if err != nil {
			return false, err
		}
		if len(found.Scenes) == 0 {
			_, err := await[client.SceneEnqueued](ctx, w.host, w.host.Scenes().EnqueueUnderLimit(worldName, "meadow", "open", 1))
			return false, unless(api.Code_SCENE_LIMIT, err)
		}
		meadow = found.Scenes[0]
		for _, character := range w.party {
			if err := (order{Character: character, Scene: meadow.Id}).send(ctx, meadow.Address); err != nil {
				log.Println(err) // a dead host may still claim it
				return false, nil
			}
		}
		log.Println("the party is in the meadow")
		return true, nil
	})
	return meadow, err
}

// openCrypt has every member click the entrance, and waits for the one instance that they get.
func (w *world) openCrypt(ctx context.Context) (crypt *api.Scene, err error) {
	err = until(ctx, func() (bool, error) {
		for _, member := range w.party {
			request := &api.EnqueuePartySceneRequest{World: worldName, Name: "crypt", Type: "group", Character: member, Members: w.party}
			_, err := await[client.SceneEnqueued](ctx, w.host, w.host.Scenes().EnqueueForParty(request))
			if err := unless(api.Code_PARTY_HAS_INSTANCE, err); err != nil {
				return false, err
			}
		}
		crypt, err = w.instance(ctx)
		return crypt.GetStatus() == api.SceneStatus_READY, err
	})
	return crypt, err
}

// instance returns the party's instance, or nil if it has none on a live host.
func (w *world) instance(ctx context.Context) (*api.Scene, error) {
	found, err := await[client.ScenesListed](ctx, w.host,
		w.host.Scenes().PartyInstances(&api.ListPartyInstancesRequest{World: worldName, Type: "group", Members: w.party}))
	if len(found.Scenes) == 0 {
		return nil, err
	}
	return found.Scenes[0], nil
}

// characterOf returns an account's first character, which it creates if need be.
func (w *world) characterOf(ctx context.Context, account string) (int64, error) {
	id, err := strconv.ParseInt(account, 10, 64)
	if err != nil {
		return 0, err
	}
	listed, err := await[client.Listed](ctx, w.host, w.host.ListCharacters(id))
	if err != nil {
		return 0, err
	}
	if len(listed.List) > 0 {
		return listed.List[0].Key, nil
	}
	name := "Hero" + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, account)
	created, err := await[client.Created](ctx, w.host, w.host.CreateCharacter(id, name, nil))
	return created.Key, err
}
