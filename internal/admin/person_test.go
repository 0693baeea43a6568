package admin_test

import (
	"encoding/hex"
	"regexp"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
)

// marker starts every text that is the person's.
const marker = "zq"

var markedText = regexp.MustCompile(marker + `[a-z]+`)

// randomText is a node's id or the name of a test's API key, whose letters may spell the marker by chance.
var randomText = regexp.MustCompile(`^\([a-z2-7]{26},|,test-[a-z2-7]{8},`)

// tablesOf lists every table of a database, whoever added it.
func tablesOf(t testing.TB, db *repo.DB) (tables []string) {
	require.NoError(t, db.Gorm(t.Context()).Raw(`SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
		WHERE schemaname NOT IN ('pg_catalog', 'information_schema', 'bystanders') AND tablename <> 'migrations'`).Scan(&tables).Error)
	return tables
}

// marksIn returns the marked words in each table that has any, as text or as bytes.
func marksIn(t testing.TB, db *repo.DB) map[string][]string {
	marks := map[string][]string{}
	inBytes := regexp.MustCompile(hex.EncodeToString([]byte(marker)) + `(?:6[1-9a-f]|7[0-9a]){3,}`)
	for _, table := range tablesOf(t, db) {
		var rows []string
		require.NoError(t, db.Gorm(t.Context()).Raw(`SELECT lower(t::text) FROM `+table+` AS t`).Scan(&rows).Error)
		for _, row := range rows {
			row = inBytes.ReplaceAllStringFunc(randomText.ReplaceAllString(row, ""), func(digits string) string { return " " + string(must(hex.DecodeString(digits))(t)) + " " })
			if found := markedText.FindAllString(row, -1); found != nil {
				marks[table] = slices.Compact(slices.Sorted(slices.Values(append(marks[table], found...))))
			}
		}
	}
	return marks
}

// A life is a person who has left a mark wherever one can be left, and is online. Hero is their friend.
type life struct {
	account, main, retired, guild, plot int64
	gift, offer, letter                 int64 // parcels: two to Hero, and one from Hero
	save                                *api.SaveRequest
	trade                               *api.TransferRequest
}

func operation() string { return uuid.Must(uuid.NewV7()).String() }

func mint(to int64, currency string, amount int64, reason string) *api.Move {
	return &api.Move{Move: &api.Move_Mint{Mint: &api.Mint{To: to, Reason: reason, What: &api.Mint_Money{Money: &api.Money{Currency: currency, Amount: amount}}}}}
}

func (r *testRealm) live() life {
	t, l := r.t, life{}
	must(r.SetSetting(r.ctx, &adminapi.SetSettingRequest{Name: "signon.scheme", Value: "srp6a-1024"}))(t) // it is cheap
	l.account = must(r.AddAccount(r.ctx, &adminapi.AddAccountRequest{Account: &api.CreateAccountRequest{
		Username: "zqlogin", Email: "zqmail@example.com", Password: "correct horse",
	}}))(t).Id
	r.transfer(mint(l.account, "gems", 500, "zqreceipt"),
		&api.Move{Move: &api.Move_Mint{Mint: &api.Mint{To: l.account, Reason: "a prize", What: &api.Mint_Entitlement{Entitlement: "founder"}}}},
		&api.Move{Move: &api.Move_PutComponent{PutComponent: &api.PutComponent{Key: l.account, Name: "profile", Component: &api.Component{Json: `"zqprofile"`}}}})
	r.liveAsStaff()
	r.liveInRealm(&l)
	return l
}

func (r *testRealm) liveAsStaff() {
	t, who := r.t, &adminapi.AccountRequest{Account: "zqlogin"}
	forever := &adminapi.SuspendAccountRequest_Forever{Forever: true}
	require.Equal(t, api.Code_FORBIDDEN, codeOf(r.SignIn(r.ctx, "zqlogin", "correct horse")))
	require.Equal(t, api.Code_FORBIDDEN, codeOf(r.LockAccount(r.as(account.Regular), &adminapi.AccountRequest{Account: "ZQMAIL@example.com"})))
	must(r.SuspendAccount(r.ctx, &adminapi.SuspendAccountRequest{Account: who.Account, Reason: "zqoffence", End: forever}))(t)
	must(r.UnsuspendAccount(r.ctx, who))(t)
	must(r.SetRole(r.ctx, &adminapi.SetRoleRequest{Account: who.Account, Role: "GameMaster"}))(t)
	must(r.SignIn(r.ctx, "zqlogin", "correct horse"))(t)
	atWork := admin.As(r.ctx, admin.Caller{Name: "zqlogin", Channel: admin.Console, Role: account.GameMaster})
	must(r.SuspendAccount(atWork, &adminapi.SuspendAccountRequest{Account: "alice", Reason: "was rude to zqmail@example.com.", End: forever}))(t)
	must(r.UnsuspendAccount(r.ctx, &adminapi.AccountRequest{Account: "alice"}))(t)
}

func (r *testRealm) liveInRealm(l *life) {
	t, id := r.t, r.ids()
	create := func(name string, data *api.Data) int64 {
		return must(r.game.CreateCharacter(r.ctx, &api.CreateCharacterRequest{Account: l.account, Name: name, Data: data}))(t).Key
	}
	l.retired = create("zqretired", &api.Data{Currencies: gold(5), Items: []*api.Item{{Definition: "ring", Count: 1, Properties: []byte("zqkeepsake")}}})
	must(r.RemoveCharacter(r.ctx, &adminapi.RemoveCharacterRequest{Character: "zqretired"}))(t)
	l.main = create("zqformer", &api.Data{
		Currencies: gold(1000), Components: map[string]*api.Component{"diary": {Json: `"zqdiary"`}},
		IndexEntries: map[string]*api.IndexEntry{"arena": {Text: "zqmotto", Score: new(int64(7))}},
		Items:        []*api.Item{{Id: id, Definition: "bag", Count: 1}, {Id: id + 1, Parent: id, Definition: "sword", Count: 1, Properties: []byte("zqengraving")}},
		State: &api.State{
			Background: &api.Background{CustomNote: "zqnote"}, Pets: map[string]*api.Pet{"cat": {Name: "zqpet"}},
			SkillGroups: map[string]*api.SkillGroup{"zqskill": {}}, AbilityBars: map[string]*api.AbilityBar{"zqbar": {}}, Unlocks: map[string]*api.Bitset{"zqunlock": {}},
		},
	})
	require.Equal(t, api.Code_FORBIDDEN, codeOf(r.GetCharacter(r.as(account.Regular), &adminapi.CharacterRequest{Character: "zqformer"})))
	must(r.SetCharacterName(r.ctx, &adminapi.SetCharacterNameRequest{Character: "zqformer", Name: "zqmain"}))(t)
	require.Equal(t, api.Code_NAME_TAKEN, codeOf(r.SetCharacterName(r.ctx, &adminapi.SetCharacterNameRequest{Character: "Hero", Name: "ZQmain"})))
	r.beTurnedAway(l)
	l.guild = must(r.game.CreateGuild(r.ctx, &api.CreateGuildRequest{Name: "zqguild", Founder: l.main, Rank: "zqrank"}))(t).Key
	l.plot = must(r.game.CreatePlot(r.ctx, &api.CreatePlotRequest{Address: "zqhome", Owner: l.guild}))(t).Key
	must(r.game.CreatePlot(r.ctx, &api.CreatePlotRequest{Address: "zqshed", Owner: l.main}))(t)

	buy := func(reason string) int64 {
		return must(r.game.Purchase(r.ctx, &api.PurchaseRequest{
			Operation: operation(), Account: l.account, Character: l.main, Price: &api.Money{Currency: "gems", Amount: 100},
			Currencies: gold(50), Reason: reason, Message: "zqthanks",
		}))(t).Key
	}
	buy("zquncollected")
	l.gift, l.offer, l.letter = id+2, id+3, id+4
	r.transfer(collect(buy("zqcollected"), l.main), mint(r.hero, "gold", 100, "a quest"), pay(40, l.main, l.guild), pay(3, l.main, l.plot),
		send(&api.SendParcel{Parcel: l.gift, Sender: l.main, Recipient: r.hero, Message: "zqgift"}), pay(200, l.main, l.gift),
		send(&api.SendParcel{Parcel: l.offer, Sender: l.main, Recipient: r.hero, Message: "zqoffer", Price: &api.Money{Currency: "gold", Amount: 1}}), pay(300, l.main, l.offer),
		send(&api.SendParcel{Parcel: l.letter, Sender: r.hero, Recipient: l.main, Message: "dear zqfriend"}), pay(30, r.hero, l.letter))

	vault := api.VaultKey(l.account)
	r.transfer(&api.Move{Move: &api.Move_PutComponent{PutComponent: &api.PutComponent{Key: vault, Name: "tabs", Component: &api.Component{Json: `"zqstash"`}}}},
		mint(vault, "shards", 5, "zqhoard"))

	l.save = &api.SaveRequest{Key: l.main, Host: r.host, Version: 1}
	l.save.Epoch = must(r.game.Claim(r.ctx, &api.ClaimRequest{Host: r.host, Key: l.main}))(t).Epoch
	must(r.game.Claim(r.ctx, &api.ClaimRequest{Host: r.host, Key: l.plot}))(t)
	friend := r.claim()
	l.trade = &api.TransferRequest{Operation: operation(), Saves: []*api.SaveRequest{l.save.CloneVT(), friend}, Moves: []*api.Move{give(id+1, l.main, l.main), pay(7, l.main, r.hero)}}
	must(r.game.Transfer(r.ctx, l.trade))(t)
	l.save.Base, l.save.Version = 1, 2
	must(r.KickCharacter(r.ctx, &adminapi.KickCharacterRequest{Character: "zqmain", Reason: "zqkicked"}))(t)
}

// beTurnedAway leaves refusals, which are filed under no key of the person's.
func (r *testRealm) beTurnedAway(l *life) {
	t := r.t
	must(r.SuspendAccount(r.ctx, &adminapi.SuspendAccountRequest{Account: "zqlogin", Reason: "zqcheating", End: &adminapi.SuspendAccountRequest_Forever{Forever: true}}))(t)
	claim := &api.ClaimRequest{Operation: operation(), Host: r.host, Key: l.main}
	_, err := r.game.Claim(r.ctx, claim)
	require.ErrorContains(t, err, "zqcheating")
	must(r.UnsuspendAccount(r.ctx, thePerson))(t)
	require.Equal(t, api.Code_ACCOUNT_SUSPENDED, codeOf(r.game.Claim(r.ctx, claim)), "a resend")

	file := &adminapi.CharacterFile{Format: "nexus.character.v1", Id: operation(), Name: "zqtraveller", Data: &api.Data{Currencies: gold(-1)}}
	require.Equal(t, api.Code_INVALID, codeOf(r.ImportCharacter(r.ctx, &adminapi.ImportCharacterRequest{File: file, Account: "zqlogin"})))
}
