package rules_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

const (
	requestsPerRealm = 2000
	simulatedHost    = 1
)

// An entity is a key, as the model sees it.
type entity struct {
	kind         realm.Kind
	name         string // in lower case, or a plot's address
	owner        int64  // a character's account, a plot's owner or a parcel's recipient
	guild        int64
	sender       int64 // of a parcel that can still go back
	gold, things int64
	claimed      bool
}

// A model is a realm in the plainest terms. It shares no code with the rules, and has no workspace, undo or batch.
// It counts items and does not tell them apart.
type model map[int64]*entity

func (m model) is(id int64, kinds ...realm.Kind) bool {
	return m[id] != nil && slices.Contains(kinds, m[id].kind)
}

func (m model) free(id int64) bool {
	return m.is(id, realm.KindCharacter, realm.KindGuild, realm.KindPlot) && !m[id].claimed
}

func (m model) all(kind realm.Kind, match func(*entity) bool) (ids []int64) {
	for id, e := range m {
		if e.kind == kind && match(e) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (m model) taken(kind realm.Kind, name string, except int64) bool {
	return len(m.all(kind, func(e *entity) bool { return e != m[except] && e.name == strings.ToLower(name) })) > 0
}

func (m model) ownedBy(kind realm.Kind, owner int64) []int64 {
	return m.all(kind, func(e *entity) bool { return e.owner == owner })
}

func (m model) members(guild int64) []int64 {
	return m.all(realm.KindCharacter, func(e *entity) bool { return e.guild == guild })
}

// end removes a key, and gives all that it held to another.
func (m model) end(id int64, heir *entity) {
	heir.gold, heir.things = heir.gold+m[id].gold, heir.things+m[id].things
	delete(m, id)
}

// A simulation makes random requests. The model says whether each is allowed, and the rules must agree.
type simulation struct {
	*rand.Rand
	model
	single *memory // commits each request by itself, and tells the simulation the ids that the rules make
	made   map[realm.Kind][]int64
	chosen int64
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// pick returns a key that was made as one of these kinds. It is usually still there.
func (s *simulation) pick(kinds ...realm.Kind) int64 {
	kind := oneOf(s.Rand, kinds...)
	if len(s.made[kind]) == 0 {
		return firstChosenID
	}
	id := oneOf(s.Rand, s.made[kind]...)
	if !s.is(id, kind) {
		s.made[kind] = slices.DeleteFunc(s.made[kind], func(other int64) bool { return other == id })
	}
	return id
}

func (s *simulation) add(id int64, e *entity) {
	s.model[id], s.made[e.kind] = e, append(s.made[e.kind], id)
}

// endIntoParcel expects the parcel to take the last id that the rules made.
func (s *simulation) endIntoParcel(id, recipient int64) {
	parcel := &entity{kind: realm.KindParcel, owner: recipient}
	if s.end(id, parcel); parcel.gold+parcel.things > 0 {
		s.add(s.single.lastID, parcel)
	}
}

func transfer(moves ...*api.Move) api.Payload { return &api.TransferRequest{Moves: moves} }

func pay(from, to, amount int64) *api.Move {
	return &api.Move{Move: &api.Move_Pay{Pay: &api.Pay{From: from, To: to, Currency: "gold", Amount: amount}}}
}

// next returns a request, whether the model allows it, and what it then does to the model, given the answer's key.
func (s *simulation) next() (_ api.Payload, allowed bool, apply func(key int64)) {
	const isCharacter, isGuild, isPlot, isParcel = realm.KindCharacter, realm.KindGuild, realm.KindPlot, realm.KindParcel
	m, name, amount := s.model, oneOf(s.Rand, "Ann", "ANN", "Bea", "bea", "Cyd", "Dee", "Eve", "Flo", "Gus", "Hal"), 1+s.Int64N(5)
	character, guild, plot, parcel := s.pick(isCharacter), s.pick(isGuild), s.pick(isPlot), s.pick(isParcel)
	owner, a, b := s.pick(isCharacter, isGuild), s.pick(isCharacter, isGuild, isPlot), s.pick(isCharacter, isGuild, isPlot)
	c, alive := m[character], m.is(character, isCharacter)
	switch s.IntN(19) {
	case 0:
		account := 1 + s.Int64N(3)
		return &api.CreateCharacterRequest{Account: account, Name: name}, !m.taken(isCharacter, name, 0) && len(m.ownedBy(isCharacter, account)) < 3,
			func(key int64) { s.add(key, &entity{kind: isCharacter, name: strings.ToLower(name), owner: account}) }
	case 1:
		return &api.RenameCharacterRequest{Character: character, Name: name}, alive && !m.taken(isCharacter, name, character),
			func(int64) { c.name = strings.ToLower(name) }
	case 2:
		return &api.DeleteCharacterRequest{Character: character},
			m.free(character) && len(m.ownedBy(isPlot, character)) == 0 && (c.guild == 0 || len(m.members(c.guild)) > 1),
			func(int64) { m.deleteCharacter(character) }
	case 3:
		return &api.CreateGuildRequest{Name: name, Founder: character}, alive && c.guild == 0 && !m.taken(isGuild, name, 0),
			func(key int64) { c.guild = key; s.add(key, &entity{kind: isGuild, name: strings.ToLower(name)}) }
	case 4:
		return &api.JoinGuildRequest{Guild: guild, Character: character}, alive && c.guild == 0 && m.is(guild, isGuild), func(int64) { c.guild = guild }
	case 5:
		return &api.LeaveGuildRequest{Guild: guild, Character: character}, alive && c.guild == guild && len(m.members(guild)) > 1, func(int64) { c.guild = 0 }
	case 6:
		return &api.DisbandGuildRequest{Guild: guild, Heir: character}, alive && c.guild == guild && m.free(guild), func(int64) {
			for _, id := range m.members(guild) {
				m[id].guild = 0
			}
			for _, id := range m.ownedBy(isPlot, guild) {
				m[id].owner = character
			}
			s.endIntoParcel(guild, character)
		}
	case 7:
		address := oneOf(s.Rand, "north", "south", "east")
		return &api.CreatePlotRequest{Address: address, Owner: owner}, m.is(owner, isCharacter, isGuild) && !m.taken(isPlot, address, 0),
			func(key int64) { s.add(key, &entity{kind: isPlot, name: address, owner: owner}) }
	case 8:
		return &api.GivePlotRequest{Plot: plot, From: owner, To: a}, m[plot] != nil && m[plot].owner == owner && m.is(a, isCharacter, isGuild),
			func(int64) { m[plot].owner = a }
	case 9:
		return &api.DeletePlotRequest{Plot: plot}, m.free(plot) && (m.is(m[plot].owner, isCharacter) || m.free(m[plot].owner)), func(int64) {
			if heir := m[plot].owner; m.is(heir, isGuild) {
				m.end(plot, m[heir])
			} else {
				s.endIntoParcel(plot, heir)
			}
		}
	case 10:
		return &api.ClaimRequest{Host: simulatedHost, Key: a},
			m.free(a) && (!m.is(a, isCharacter) || len(m.all(isCharacter, func(e *entity) bool { return e.claimed && e.owner == m[a].owner })) == 0),
			func(int64) { m[a].claimed = true }
	case 11, 12, 13:
		key := s.single.Keys[a]
		if key == nil || !m[a].claimed {
			return &api.SaveRequest{Key: a, Host: simulatedHost, Epoch: 1, Version: 1}, false, nil
		}
		save := &api.SaveRequest{
			Key: a, Host: simulatedHost, Epoch: key.Epoch, Version: key.Version + 1, Base: key.Version, Data: &api.Data{Currencies: map[string]int64{"gold": amount}},
		}
		if s.IntN(3) == 0 {
			return save, true, func(int64) { m[a].gold = amount }
		}
		return &api.ReleaseRequest{Save: save}, true, func(int64) { m[a].gold, m[a].claimed = amount, false }
	case 14: // the mint is undone if the payment is refused
		mint := &api.Mint{To: a, Reason: "loot", What: &api.Mint_Item{Item: &api.Item{Definition: "thing", Count: 1}}}
		return transfer(&api.Move{Move: &api.Move_Mint{Mint: mint}}, pay(a, b, amount)), m.free(a) && m.free(b) && m[a].gold >= amount,
			func(int64) { m[a].things++; m[a].gold -= amount; m[b].gold += amount }
	case 15:
		item := slices.Min(append(s.single.itemsOf(a), firstUnissued))
		return transfer(&api.Move{Move: &api.Move_Item{Item: &api.MoveItem{Item: item, From: a, To: &api.Place{Key: b}}}}),
			m.free(a) && m.free(b) && m[a].things > 0, func(int64) { m[a].things--; m[b].things++ }
	case 16:
		s.chosen++
		send := &api.SendParcel{Parcel: firstChosenID + s.chosen, Sender: character, Recipient: owner}
		return transfer(&api.Move{Move: &api.Move_SendParcel{SendParcel: send}}, pay(character, send.Parcel, 1)),
			m.free(character) && m.is(owner, isCharacter) && c.gold > 0,
			func(int64) {
				c.gold--
				s.add(send.Parcel, &entity{kind: isParcel, owner: owner, sender: character, gold: 1})
			}
	case 17:
		p := m[parcel]
		return transfer(&api.Move{Move: &api.Move_ReturnParcel{ReturnParcel: &api.ReturnParcel{Parcel: parcel, By: character}}}),
			p != nil && p.sender != 0 && (character == p.sender || character == p.owner), func(int64) { p.owner, p.sender = p.sender, 0 }
	}
	return transfer(&api.Move{Move: &api.Move_CollectParcel{CollectParcel: &api.CollectParcel{Parcel: parcel, By: character}}}),
		m[parcel] != nil && m[parcel].owner == character && m.free(character), func(int64) { m.end(parcel, c) }
}

func (m model) deleteCharacter(id int64) {
	for _, parcel := range m.all(realm.KindParcel, func(p *entity) bool { return p.owner == id || p.sender == id }) {
		p := m[parcel]
		if p.owner == id && p.sender != 0 {
			p.owner = p.sender
		}
		if p.sender = 0; p.owner == id {
			m.end(parcel, m[id])
		}
	}
	m[id].kind, m[id].guild = realm.KindDeleted, 0
}

// modelOf puts stored rows in the model's terms.
func modelOf(stored *memory) model {
	m := model{}
	for id, key := range stored.Keys {
		e := &entity{kind: key.Kind, claimed: key.HostID != 0, things: int64(key.ItemCount), gold: append(slices.Clip(key.Amounts), 0)[0]}
		switch key.Kind {
		case realm.KindCharacter, realm.KindDeleted:
			e.name, e.owner = strings.ToLower(stored.Characters[id].Name), key.AccountID
		case realm.KindGuild:
			e.name = strings.ToLower(stored.Guilds[id].Name)
		case realm.KindPlot:
			e.name, e.owner = stored.Plots[id].Address, stored.Plots[id].OwnerID
		case realm.KindParcel:
			if e.owner = stored.Parcels[id].RecipientID; stored.Parcels[id].Status == realm.ParcelSent {
				e.sender = stored.Parcels[id].SenderID
			}
		default:
			continue
		}
		if member := stored.Members[id]; member != nil {
			e.guild = member.GuildID
		}
		m[id] = e
	}
	return m
}

// simulate plays on a new realm, one request at a time and in batches, and counts the outcomes by kind of request.
func simulate(t testing.TB, seed uint64, outcomes map[string]int) {
	s := &simulation{Rand: rand.New(rand.NewPCG(seed, 0)), model: model{}, single: newMemory(), made: map[realm.Kind][]int64{}}
	s.single.hosts[simulatedHost] = &realm.Host{ID: simulatedHost, LapsesAt: s.single.now.Add(time.Hour)}
	for account := range int64(3) {
		s.single.addAccount(account + 1)
	}
	batched := s.single.clone()
	for done := 0; done < requestsPerRealm; {
		var requests []*api.Request
		var answers []*api.Answer
		for range min(1+s.IntN(200), requestsPerRealm-done) {
			payload, allowed, apply := s.next()
			request := api.NewRequest(payload)
			answer := s.single.decide(request)[0]
			if allowed != (answer.Refusal == nil) {
				t.Fatalf("seed %d: the model says %t to %v, and the rules %v", seed, allowed, request, answer)
			}
			if allowed {
				apply(answer.Key)
			}
			outcomes[fmt.Sprintf("%T %t", payload, allowed)]++
			requests, answers = append(requests, request), append(answers, answer)
		}
		for i, answer := range batched.decide(requests...) {
			if !answers[i].EqualVT(answer) {
				t.Fatalf("seed %d: %v\nalone: %v\nin a batch: %v", seed, requests[i], answers[i], answer)
			}
		}
		if stored := modelOf(batched); !maps.EqualFunc(s.model, stored, func(a, b *entity) bool { return *a == *b }) {
			require.Equal(t, s.model, stored, "seed %d", seed)
		}
		require.Empty(t, batched.faults(), "seed %d", seed)
		done += len(requests)
	}
	requireSame(t, s.single, batched)
}

func TestRandomPlayAgreesWithAPlainModelOneByOneAndInBatches(t *testing.T) {
	t.Parallel()
	outcomes := map[string]int{}
	for seed := range uint64(50) {
		simulate(t, seed, outcomes)
	}
	require.Len(t, outcomes, 2*14-1, "each kind of request is both allowed and refused, but no release is refused: %v", outcomes)
}

// Each request is decided three times: by the model, by itself and in a batch.
func BenchmarkSimulation(b *testing.B) {
	for seed := uint64(0); b.Loop(); seed++ {
		simulate(b, seed, map[string]int{})
	}
	b.ReportMetric(float64(b.N*requestsPerRealm)/b.Elapsed().Minutes(), "requests/min")
}
