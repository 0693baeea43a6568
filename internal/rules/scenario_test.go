package rules_test

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// TestScenarios plays the files in testdata, whose README describes them. With -rewrite it updates their expected output.
func TestScenarios(t *testing.T) {
	datadriven.Walk(t, "testdata/scenarios", func(t *testing.T, path string) {
		s := &scenario{memory: newMemory(), ids: map[string]int64{}, names: map[int64]string{}, claims: map[int64]*api.SaveRequest{}, points: map[string]point{}}
		for id := int64(1); id <= 4; id++ {
			s.addAccount(id)
			s.hosts[id] = &realm.Host{ID: id, LapsesAt: s.now.Add(s.options.Lease)}
		}
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			s.t, s.out = t, nil
			s.play(d)
			require.Empty(t, s.faults(), d.Pos)
			return s.named(strings.Join(s.out, "\n"))
		})
	})
}

type scenario struct {
	*memory
	t      *testing.T
	out    []string
	ids    map[string]int64
	names  map[int64]string
	claims map[int64]*api.SaveRequest // the last save that each key's host saw confirmed
	points map[string]point
}

var (
	symbol     = regexp.MustCompile(`\$\w+`)
	repetition = regexp.MustCompile(`<<(\d+) (.*?)>>`)
	longNumber = regexp.MustCompile(`\d{11,}`)
)

func (s *scenario) printf(format string, args ...any) {
	s.out = append(s.out, fmt.Sprintf(format, args...))
}

// id returns the number that a word stands for. A name that is new gets an unused id.
func (s *scenario) id(word string) int64 {
	if number, err := strconv.ParseInt(word, 10, 64); err == nil {
		return number
	}
	if word = strings.TrimPrefix(word, "$"); s.ids[word] == 0 {
		s.bind(word, firstChosenID+int64(len(s.ids)))
	}
	return s.ids[word]
}

func (s *scenario) bind(name string, id int64) { s.ids[name], s.names[id] = id, name }

// expand writes out repetitions, and puts ids in place of names.
func (s *scenario) expand(text string) string {
	text = repetition.ReplaceAllStringFunc(text, func(match string) string {
		parts, all := repetition.FindStringSubmatch(match), []string{}
		for i := range s.id(parts[1]) {
			all = append(all, strings.ReplaceAll(parts[2], "#", fmt.Sprint(i)))
		}
		return strings.Join(all, " ")
	})
	return symbol.ReplaceAllStringFunc(text, func(name string) string { return fmt.Sprint(s.id(name)) })
}

// named puts names in place of ids. Those that the rules made are new1, new2 and so on, as they first appear.
func (s *scenario) named(text string) string {
	return longNumber.ReplaceAllStringFunc(text, func(digits string) string {
		id := s.id(digits)
		for n := 1; s.names[id] == "" && firstFreshID < id && id < firstUnissued; n++ {
			if name := fmt.Sprint("new", n); s.ids[name] == 0 {
				s.bind(name, id)
			}
		}
		return cmp.Or(s.names[id], digits)
	})
}

func (s *scenario) play(d *datadriven.TestData) {
	var args []string
	for _, arg := range d.CmdArgs {
		args = append(args, arg.Key)
	}
	switch d.Cmd {
	case "run":
		s.run(d.Input)
	case "show":
		for _, name := range args {
			s.show(s.id(name))
		}
	case "wait":
		duration, err := time.ParseDuration(args[0])
		require.NoError(s.t, err)
		s.now = s.now.Add(duration)
	case "pulse":
		s.hosts[s.id(args[0])].LapsesAt = s.now.Add(s.options.Lease)
	case "end-host":
		s.hosts[s.id(args[0])].Ended = true
	case "steady", "unsteady":
		s.options.Steady = d.Cmd == "steady"
	case "trust-clock-until-now":
		s.trustedUntil = s.now.UnixMilli()
	case "bar":
		s.accounts[s.id(args[0])].Barred = api.Refuse(api.Code(api.Code_value[args[1]]), "", "may not play")
	case "lock", "unlock":
		s.locked[s.id(args[0])] = d.Cmd == "lock"
	case "add-members":
		s.extraMembers[s.id(args[0])] = int(s.id(args[1]))
	case "template":
		s.templates[args[0]] = s.parseData(d.Input)
	default:
		s.operate(d, args)
	}
}

func (s *scenario) parseData(text string) *api.Data {
	data := &api.Data{}
	require.NoError(s.t, prototext.Unmarshal([]byte(s.expand(text)), data))
	return data
}

// run commits each line by itself, and then checks that all of them in one batch do the same.
func (s *scenario) run(lines string) {
	batched := s.clone()
	var requests []*api.Request
	var answers []*api.Answer
	for line := range strings.Lines(lines) {
		name, text, binds := strings.Cut(line, " = ")
		if !binds {
			text = line
		}
		request := s.parse(text)
		if refusal := request.Validate(); refusal != nil {
			s.printf("before the rules: %s", describe(refusal))
			continue
		}
		before := s.tables
		answer := s.decide(request)[0]
		if binds {
			require.Nil(s.t, answer.Refusal, line)
			s.bind(name[1:], answer.Key)
		}
		s.follow(request, answer)
		s.printAnswer(request, answer)
		s.printLog(before)
		requests, answers = append(requests, request), append(answers, answer)
	}
	for i, answer := range batched.decide(requests...) {
		require.True(s.t, answers[i].EqualVT(answer), "request %d\nalone: %v\nin a batch: %v", i+1, answers[i], answer)
	}
	requireSame(s.t, s.memory, batched)
}

func requireSame(t testing.TB, single, batched *memory) {
	a, b := single.tables, batched.tables
	for id := range a.Keys {
		require.True(t, a.Parts[id].SizeVT()+b.Parts[id].SizeVT() == 0 || a.Parts[id].EqualVT(b.Parts[id]), "the parts of %d differ in a batch", id)
	}
	a.Parts, b.Parts = nil, nil
	// Balances are stored in no particular order.
	for _, rows := range []*tables{&a, &b} {
		rows.Keys = copyOf(rows.Keys)
		for id, key := range rows.Keys {
			sorted := *key
			sorted.Currencies, sorted.Amounts = slices.Sorted(slices.Values(key.Currencies)), nil
			for _, currency := range sorted.Currencies {
				sorted.Amounts = append(sorted.Amounts, key.Amounts[slices.Index(key.Currencies, currency)])
			}
			rows.Keys[id] = &sorted
		}
	}
	require.Equal(t, a, b, "one by one, and in a batch")
}

// parse reads a request, or the saves and moves of a transfer, and fills in what each save leaves out.
func (s *scenario) parse(line string) *api.Request {
	request, text := &api.Request{}, s.expand(line)
	if kind, _, _ := strings.Cut(text, " "); request.ProtoReflect().Descriptor().Fields().ByTextName(kind) == nil {
		parts := strings.Split(text, " + ")
		for i, part := range parts {
			if part := strings.TrimSpace(part); !strings.HasPrefix(part, "saves ") && !strings.HasPrefix(part, "order: ") {
				parts[i] = "moves {" + part + "}"
			}
		}
		text = fmt.Sprintf("transfer {operation: %q %s}", api.NewOperation(), strings.Join(parts, " "))
	}
	require.NoError(s.t, prototext.Unmarshal([]byte(text), request), line)
	for _, save := range request.Saves() {
		last := s.claims[save.Key]
		save.Host, save.Epoch = cmp.Or(save.Host, last.GetHost()), cmp.Or(save.Epoch, last.GetEpoch())
		if save.Version == 0 {
			save.Version, save.Base = last.GetVersion()+1, last.GetVersion()
		}
	}
	return request
}

// follow keeps what a host would know of its claims.
func (s *scenario) follow(request *api.Request, answer *api.Answer) {
	if answer.Refusal != nil || answer.Later {
		return
	}
	if claim := request.GetClaim(); claim != nil {
		s.claims[answer.Key] = &api.SaveRequest{Host: claim.Host, Epoch: answer.Epoch}
	}
	for _, save := range request.Saves() {
		s.claims[save.Key].Version = max(s.claims[save.Key].Version, save.Version)
	}
}

func describe(refusal *api.Refusal) string {
	return strings.TrimSpace(fmt.Sprint(refusal.Code, " ", refusal.Field)) + ": " + refusal.Message
}

func (s *scenario) printAnswer(request *api.Request, answer *api.Answer) {
	message := request.ProtoReflect()
	kind := message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Name()
	switch {
	case answer.Later:
		s.printf("%s: waits for %d", kind, answer.Key)
	case answer.Refusal != nil:
		s.printf("%s: %s", kind, describe(answer.Refusal))
	default:
		s.printf("%s: ok", kind)
	}
	for _, effect := range answer.Effects {
		var items []int64
		for _, item := range effect.Items {
			items = append(items, item.Id)
		}
		s.printf("  effect on %d: balances %v, items %v, removed %v", effect.Key, effect.Currencies, items, effect.RemovedItems)
	}
}

// mostShown is the longest list that is printed in full.
const mostShown = 12

func (s *scenario) printLog(before tables) {
	entries := s.Ledger[len(before.Ledger):]
	if len(entries) > mostShown {
		s.printf("  ledger: %d rows", len(entries))
		entries = nil
	}
	for _, e := range entries {
		s.printf("  ledger: %s, %d %s, %d -> %d%s%s", e.Kind, e.Amount, e.Asset, e.SourceID, e.TargetID, ifSet("item", e.ItemID), ifSet("into", e.IntoID))
	}
	for _, m := range s.Messages[len(before.Messages):] {
		s.printf("  message to host %d%s%s%s", m.HostID, ifSet("character", m.CharacterID), ifSet("guild", m.GuildID), ifSet("topic", m.Topic))
	}
	for _, n := range s.Notices[len(before.Notices):] {
		s.printf("  notice to host %d: %s %d%s", n.HostID, n.Kind, n.KeyID, ifSet("parcel", n.ParcelID))
	}
}

func ifSet[V comparable](label string, value V) string {
	if value == *new(V) {
		return ""
	}
	return fmt.Sprintf(", %s %v", label, value)
}

func (s *scenario) show(id int64) {
	key := s.Keys[id]
	if key == nil {
		s.printf("%d: gone", id)
		return
	}
	about := ifSet("host", key.HostID) + ifSet("reserved for", key.ReservedFor) + ifSet("data bytes", key.DataBytes)
	if c := s.Characters[id]; c != nil {
		about += fmt.Sprintf(", %s in slot %d of account %d", c.Name, c.Slot, c.AccountID)
	}
	if member := s.Members[id]; member != nil {
		about += ifSet("guild", member.GuildID) + ifSet("rank", member.Rank)
	}
	if plot := s.Plots[id]; plot != nil {
		about += ifSet("owner", plot.OwnerID)
	}
	if p := s.Parcels[id]; p != nil {
		about += ifSet("status", p.Status) + ifSet("from", p.SenderID) + ifSet("to", p.RecipientID) + ifSet("price", p.PriceAmount) + ifSet("message", p.Message)
		about += ifSet("bid", p.Bid) + ifSet("by", p.BidderID) + ifSet("read", p.Read) + ifSet("delayed", p.ArrivesAt != nil)
		if p.SaleOutcome != "" {
			about += fmt.Sprintf(", %s %d %s at %d%s", p.SaleOutcome, p.Count, p.Definition, p.SaleAmount, ifSet("fee", p.SaleFee))
		}
	}
	data := s.data(id)
	about += ifSet("level", data.State.GetProgress().GetLevel()) + ifSet("zone", data.State.GetPosition().GetZone())
	s.printf("%d: %s%s%s", id, key.Kind, about, ifSet("entitled to", strings.Join(s.Entitlements[id], " ")))
	for _, m := range api.Maps {
		if m.Len(data) > 0 {
			s.printf("  %s: %v", m.Field(), slices.Sorted(slices.Values(m.Names(data))))
		}
	}
	for _, currency := range slices.Sorted(maps.Keys(data.Currencies)) {
		s.printf("  %d %s", data.Currencies[currency], currency)
	}
	if len(data.Items) > mostShown {
		s.printf("  %d items", len(data.Items))
		data.Items = nil
	}
	for _, item := range data.Items {
		s.printf("  %d: %d %s%s%s", item.Id, item.Count, item.Definition, ifSet("in", item.Parent), ifSet("slot", item.Slot))
	}
	if waiting := where(s.Parcels, func(id int64, p *realm.Parcel) bool { return p.RecipientID == id })(id); len(waiting) > 0 {
		s.printf("  mailbox: %v", slices.Sorted(slices.Values(waiting)))
	}
}
