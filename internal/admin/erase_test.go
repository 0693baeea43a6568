package admin_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

var thePerson = &adminapi.AccountRequest{Account: "zqlogin"}

// A new table must be named here, or else be given a mark in live, which the tests below then look for.
func TestEveryTableIsMarkedOrHoldsNoTextOfAPerson(t *testing.T) {
	r := newRealm(t)
	r.live()
	known := slices.AppendSeq([]string{
		"account.purchases",                   // marked only where realms share accounts
		"realm.cursors", "realm.staged_saves", // marked only by rounds
		"realm.messages", "realm.subscriptions", // messages wait only for a pulse, and have a test of their own
		"realm.component_puts", // goes with its key
		"realm.orders",         // holds only digests
		"account.erasures", "account.lineages", "account.secrets", "account.wallets",
		"realm.dropped_indexes", "realm.index_changes", "realm.index_ranges",
		"content.definitions", "content.kinds", "content.templates",
		"ops.api_keys", "ops.nodes", "ops.sessions", "ops.settings",
		"realm.clock", "realm.counters", "realm.grants", "realm.hosts", "realm.imports", "realm.keys", "realm.lapsed_claims", "realm.scene_members", "realm.scenes", "realm.worlds",
	}, maps.Keys(marksIn(t, r.db)))
	assert.ElementsMatch(t, tablesOf(t, r.db), known)
}

// requireExported checks that the export has every marked word that is stored.
func (r *testRealm) requireExported(stored ...map[string][]string) *adminapi.AccountFile {
	file := must(r.ExportAccount(r.ctx, thePerson))(r.t)
	wire := strings.ToLower(string(must(proto.Marshal(file))(r.t)))
	for _, marks := range stored {
		for table, words := range marks {
			for _, word := range words {
				// In bytes, the tag of the next field may read as a further letter.
				assert.True(r.t, strings.Contains(wire, word[:len(word)-1]), "%s of %s", word, table)
			}
		}
	}
	return file
}

func TestAnExportHasAllThatIsStoredAboutThePerson(t *testing.T) {
	r := newRealm(t)
	l := r.live()
	file := r.requireExported(marksIn(t, r.db))
	assert.Equal(t, "zqoffence", file.Account.Suspensions[0].Reason)
	assert.Equal(t, []string{"founder"}, file.Wallet.GetAccount().Entitlements)
	require.Len(t, file.Characters, 2)
	assert.NotNil(t, file.Characters[0].DeletedAt)
	assert.Equal(t, "zqformer", file.Characters[1].History[0].Point.Name)
	assert.NotContains(t, file.String(), "alice", "whom they suspended")
	assert.Equal(t, []any{"account.export", l.account}, []any{r.audit()[0].Action, r.audit()[0].Key})
}

func TestErasingLeavesNoMarkInAnyTable(t *testing.T) {
	r := newRealm(t)
	l := r.live()
	entries := len(r.audit())
	erased := must(r.EraseAccount(r.ctx, thePerson))(t)
	assert.Equal(t, []int64{l.retired, l.main}, erased.Characters)
	assert.Len(t, r.audit(), entries+1)
	assert.Equal(t, fmt.Sprint("id:", l.account), r.audit()[0].Target)
	assert.Zero(t, r.number(`SELECT count(*) FROM ops.sessions`))

	assert.Equal(t, api.Code_NOT_FOUND, codeOf(r.EraseAccount(r.ctx, thePerson)))
	assert.Equal(t, api.Code_NOT_FOUND, codeOf(r.ExportAccount(r.ctx, thePerson)))
	assert.Empty(t, marksIn(t, r.db))
	r.verify()
}

func TestErasingBurnsWhatWasThePersonsAndNothingElse(t *testing.T) {
	r := newRealm(t)
	l := r.live()
	must(r.EraseAccount(r.ctx, thePerson))(t)

	assert.Equal(t, gold(77), r.wealth(r.hero))
	for parcel, amount := range map[int64]int64{l.gift: 200, l.letter: 30} {
		left := must(r.game.Load(r.ctx, &api.LoadRequest{Key: parcel}))(t).Snapshot
		assert.Equal(t, []any{api.ParcelStatus_SETTLED, r.hero, gold(amount)}, []any{left.GetParcel().Status, left.GetParcel().Recipient, left.Data.Currencies})
	}
	assert.EqualValues(t, 3, r.number(`SELECT count(*) FROM realm.keys WHERE NOT bystander(id)`))
	burnt := func(asset string) int64 {
		return r.number(`SELECT sum(amount) FROM realm.ledger WHERE target_id = 0 AND reason = 'the account was erased' AND asset = ?`, asset)
	}
	assert.EqualValues(t, 5+1000+2*50-200-7, burnt("gold"))
	assert.EqualValues(t, 300, burnt("gems"))
	for _, asset := range []string{"ring", "bag", "sword", "founder"} {
		assert.EqualValues(t, 1, burnt(asset), asset)
	}
	assert.EqualValues(t, 1, r.number(`SELECT count(*) FROM realm.ledger WHERE reason = 'a quest'`))
	assert.ErrorContains(t, r.db.Gorm(r.ctx).Exec(`UPDATE realm.ledger SET reason = 'forged'`).Error, "append-only")
	assert.Equal(t, fmt.Sprintf("was rude to id:%d.", l.account),
		must(r.ListAudit(r.ctx, &adminapi.ListAuditRequest{Key: r.alice, Action: "account.suspend"}))(t).Entries[0].Details["reason"])
}

func TestErasingEndsClaimsAndKeepsTheOtherSideOfATrade(t *testing.T) {
	r := newRealm(t)
	l := r.live()
	must(r.EraseAccount(r.ctx, thePerson))(t)

	var lost []int64
	for _, notice := range r.notices() {
		if notice.Kind == api.NoticeKind_LOST {
			lost = append(lost, notice.Key)
		}
	}
	assert.ElementsMatch(t, []int64{l.main, l.plot}, lost)
	assert.Equal(t, api.Code_CLAIM_LOST, codeOf(r.game.Save(r.ctx, l.save)))
	assert.Equal(t, api.Code_NOT_FOUND, codeOf(r.game.CreateCharacter(r.ctx, &api.CreateCharacterRequest{Account: l.account, Name: "Again"})))
	assert.Equal(t, gold(77), must(r.game.Transfer(r.ctx, l.trade))(t).Effects[1].Currencies, "a resend")
	assert.Equal(t, gold(77), r.wealth(r.hero))
}

func TestACommandThatWaitsThroughAnErasureDoesNotAuditTheName(t *testing.T) {
	r := newRealm(t)
	r.claim()
	refused := make(chan api.Code)
	go func() {
		refused <- codeOf(r.RemoveCharacter(r.ctx, &adminapi.RemoveCharacterRequest{Character: "Hero", Takeover: &adminapi.Takeover{Wait: durationpb.New(patience)}}))
	}()
	r.awaitKick()
	must(r.EraseAccount(r.ctx, &adminapi.AccountRequest{Account: "alice"}))(t)
	assert.Equal(t, api.Code_NOT_FOUND, <-refused)
	assert.Equal(t, []string{"character.delete", fmt.Sprint("id:", r.hero)}, []string{r.audit()[0].Action, r.audit()[0].Target})
}

func TestAGuildWithOtherMembersOutlivesItsErasedFounder(t *testing.T) {
	r := newRealm(t)
	l := r.live()
	must(r.game.JoinGuild(r.ctx, &api.JoinGuildRequest{Guild: l.guild, Character: r.hero, Rank: "heir"}))(t)
	assert.Empty(t, must(r.EraseAccount(r.ctx, thePerson))(t).Guilds)
	assert.Equal(t, map[string][]string{"realm.guilds": {"zqguild"}, "realm.plots": {"zqhome"}}, marksIn(t, r.db))
	assert.Equal(t, gold(40), r.wealth(l.guild))
	r.verify()
}

func TestErasingWhileGoldChangesHandsConservesIt(t *testing.T) {
	r := newRealm(t)
	victim := r.stranger("Victim")
	r.transfer(mint(r.hero, "gold", 1_000_000, "a quest"))
	started, stopped, id := make(chan struct{}), make(chan error), must(r.db.TakeIDs(r.ctx, 1_000_000))(t)
	go func() {
		var err error
		for parcel := id; err == nil; parcel++ {
			_, err = r.game.Transfer(r.ctx, &api.TransferRequest{Operation: operation(), Moves: []*api.Move{
				pay(3, r.hero, victim), send(&api.SendParcel{Parcel: parcel, Sender: r.hero, Recipient: victim}), pay(1, r.hero, parcel),
			}})
			if parcel == id {
				close(started)
			}
		}
		stopped <- err
	}()
	<-started
	must(r.EraseAccount(r.ctx, &adminapi.AccountRequest{Account: "owner-of-Victim"}))(t)
	err := <-stopped
	assert.Equal(t, api.Code_NOT_FOUND, api.RefusalOf(err).GetCode(), "%v", err)
	assert.EqualValues(t, 1_000_000, r.number(`SELECT sum(amounts[1]) FROM realm.keys WHERE NOT bystander(id)`)+r.number(`SELECT sum(amount) FROM realm.ledger WHERE target_id = 0`))
	r.verify()
}
