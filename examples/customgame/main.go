// Command customgame is the whole nexus command with a game's own module built in.
// See docs/your-own-data.md for how to run it.
package main

import (
	"embed"
	"fmt"

	"github.com/nexus/nexus/cmd"
	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/migrations"
)

//go:embed migrations/*.sql
var files embed.FS

func main() {
	cmd.Main(entity.Module{
		Schema:     "wilds",
		Side:       entity.Realm,
		Models:     []entity.Model{Creature{}, Fossil{}},
		Migrations: migrations.FromFiles(files, "migrations"),
		Ready:      populate,
		Run:        play,
		Stopped:    func() { fmt.Println("the wilds are still") },
	})
}
