package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

func main() {
	ctx := context.Background()
	host, err := client.Connect(ctx, client.Options{
		Addrs: []string{"127.0.0.1:7450"}, Key: os.Getenv("NEXUS_API_KEY"), Name: "my-game",
	})
	if err != nil {
		log.Fatal(err)
	}
	alice, bob := join(host, "Alice"), join(host, "Bob")

	sword := alice.Items.Create("sword", "hand")
	host.Transfer(client.Give(sword, bob), client.Pay(bob, alice, "gold", 30))
	await[client.Transferred](host)
	fmt.Println("Alice has", alice.Currencies["gold"], "gold, and Bob has", bob.Currencies["gold"])

	bob.State.Position.Zone = "harbour"
	if err := host.Close(ctx); err != nil { // saves everyone, and logs them out
		log.Fatal(err)
	}
}

// join makes an account and a character, and claims it: now only this host can write it.
func join(host *client.Host, name string) *client.Claim {
	host.CreateAccount(&api.CreateAccountRequest{Username: name})
	account := await[client.Created](host).Key
	host.CreateCharacter(account, name, &api.Data{Currencies: map[string]int64{"gold": 100}})
	host.Claim(await[client.Created](host).Key)
	return await[client.Claimed](host).Claim
}

// await keeps this example short. A real game polls once a tick, and never waits.
func await[E client.Event](host *client.Host) E {
	for {
		for event := range host.Poll() {
			switch event := event.(type) {
			case E:
				return event
			case client.Refused:
				log.Fatal(event.Refusal)
			}
		}
		<-host.Ready()
	}
}
