package console_test

import (
	"fmt"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

// A stop is a page, and something that it must say.
type stop struct{ name, path, says string }

// tour fills the realm so that every page has something on it, hostile wherever a player could write, and lists the pages.
func (r *testRealm) tour() []stop {
	t, parcel, ring, half := r.t, r.id(), r.id(), r.id()
	point := r.logOut(r.claim(r.hero))
	guild := must(r.game.CreateGuild(r.ctx, &api.CreateGuildRequest{Name: "Night Watch", Founder: r.hero, Rank: "Captain"}))(t).Key
	must(r.game.JoinGuild(r.ctx, &api.JoinGuildRequest{Guild: guild, Character: r.thief, Rank: hostile}))(t)
	plot := must(r.game.CreatePlot(r.ctx, &api.CreatePlotRequest{Address: "harbour/12", Owner: guild}))(t).Key
	r.transfer(
		&api.Move{Move: &api.Move_Mint{Mint: &api.Mint{To: r.hero, Reason: hostile, What: &api.Mint_Item{Item: &api.Item{Id: ring, Definition: "ring", Count: 1}}}}},
		&api.Move{Move: &api.Move_Split{Split: &api.SplitStack{Item: r.potions, From: r.hero, Count: 5, NewItem: half, To: &api.Place{Key: guild}}}},
		give(ring, r.hero, r.thief), pay(r.hero, guild, 1500), pay(r.hero, r.alice, 250),
	)
	r.transfer(
		&api.Move{Move: &api.Move_SendParcel{SendParcel: &api.SendParcel{
			Parcel: parcel, Sender: r.thief, Recipient: r.hero, Label: "mail", Message: hostile, Price: &api.Money{Currency: "gold", Amount: 900},
		}}},
		give(ring, r.thief, parcel),
		&api.Move{Move: &api.Move_Merge{Merge: &api.MergeStack{Item: half, From: guild, Into: r.potions, To: r.hero}}},
	)
	scenes := api.NewSceneServiceClient(r.node.Client(t))
	must(scenes.EnqueueScene(r.ctx, &api.EnqueueSceneRequest{World: "main", Name: "harbour", Type: "zone"}))(t)
	must(scenes.DequeueScene(r.ctx, &api.DequeueSceneRequest{World: "main", Host: r.host}))(t)
	must(scenes.EnqueueScene(r.ctx, &api.EnqueueSceneRequest{World: "main", Name: "crypt", Type: "dungeon", Character: r.hero}))(t)
	must(r.admin.SuspendAccount(r.ctx, &adminapi.SuspendAccountRequest{Account: "bob", Reason: hostile, End: &adminapi.SuspendAccountRequest_Forever{Forever: true}}))(t)
	deleted := r.character(r.alice, "Old Hero", nil)
	must(r.admin.RemoveCharacter(r.ctx, &adminapi.RemoveCharacterRequest{Character: "Old Hero"}))(t)
	_, _ = r.game.Transfer(r.ctx, &api.TransferRequest{Operation: operation(), Moves: []*api.Move{pay(r.thief, r.hero, 1)}}) // for the overview's refusals
	save := r.claim(r.hero)
	save.Removed = &api.Removed{Items: []int64{r.sword}}
	save.Data = &api.Data{
		State: &api.State{Position: &api.Position{Zone: hostile}}, Items: []*api.Item{{Id: r.id(), Definition: hostile, Count: 1}},
	}
	r.logOut(save)
	r.claim(r.hero)

	return []stop{
		{"overview", "", "NOT_ENOUGH"},
		{"find", "find?q=h", "Hero"},
		{"accounts", "accounts?q=BO", "Suspended"},
		{"account", at("accounts", r.alice), "Old Hero"},
		{"account-suspended", at("accounts", r.bob), hostile},
		{"account-new", "accounts/new", "Username"},
		{"account-suspend", at("accounts", r.alice, "suspend"), "Reason"},
		{"account-erase", at("accounts", r.alice, "erase"), "cannot be undone"},
		{"characters", "characters", "zone-7"},
		{"characters-deleted", "characters?deleted=on&account=alice", "Old Hero"},
		{"character", at("characters", r.hero), hostile},
		{"character-deleted", at("characters", deleted), "Undelete"},
		{"character-relocate", at("characters", r.hero, "relocate"), "Facing"},
		{"history", at("characters", r.hero, "history"), "logout"},
		{"compare", fmt.Sprint(at("characters", r.hero, "compare?from="), point), hostile},
		{"restore", fmt.Sprint(at("characters", r.hero, "restore?point="), point), hostile},
		{"item", fmt.Sprint("find?q=", ring), "Thief"},
		{"item-gone", at("items", half), "merged into"},
		{"ledger", at("keys", r.alice, "ledger"), "250"},
		{"guilds", "guilds?q=night", "Night Watch"},
		{"guild", at("keys", guild), hostile},
		{"plot", at("keys", plot), "Night Watch"},
		{"parcels", "parcels?q=hero", "900 gold"},
		{"parcel", at("parcels", parcel), hostile},
		{"hosts", "hosts", "10.0.4.7:9000"},
		{"scenes", "scenes?world=main", "crypt"},
		{"audit", "audit", hostile},
		{"settings", "settings", "signon.closed"},
		{"setting", "settings/signon.closed", "Default: false"},
	}
}
