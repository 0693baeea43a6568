// Package game declares what the manual's Go snippets take for granted. Each is compiled as if it ended this file.
package game

import (
	"context"
	"embed"
	"iter"
	"log"
	"maps"
	"testing"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/cmd"
	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/nexustest"
)

type (
	QuestLog struct{ Step int }
	ItemDef  struct{}
	Creature struct {
		ID      int64
		Species string
	}
	Fossil struct{}
	Chest  struct{ ID, Gold int64 }
)

func (Creature) TableName() string { return "" }
func (*Creature) clone() *Creature { return nil }

var (
	ctx, drainCtx context.Context
	ticker        *time.Ticker
	key, cursor   string
	addrs         []string
	bitmap        []byte

	host                            *client.Host
	alice, bob, player              *client.Claim
	created                         client.Created
	claimed                         client.Claimed
	account, character, characterID int64
	snapshot                        *api.Snapshot
	scene                           *api.Scene
	enter, disconnect               func(*client.Claim)
	playUntilLoggedOut              func(*client.Host)
	fromVersion1                    func(uint32, []byte) (QuestLog, error)

	files     embed.FS
	play      func(context.Context, *entity.Store) error
	store     *entity.Store
	world     *entity.World
	creatures entity.Table[Creature]
	fossils   entity.Table[Fossil]
	chests    entity.Table[Chest]
	fossil    *Fossil
	emptied   Chest
	alive     map[int64]*Creature
	live      map[int64]*Chest
)
