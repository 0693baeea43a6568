package client

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
)

// scenarios holds the files that every client passes. Its README.md describes them.
const scenarios = "../tests/scenarios"

type scenario struct {
	Name    string
	Options struct {
		SaveIntervalMs, GoodsIntervalMs, MaxPending int
		NotGoods                                    []string
	}
	Held  []quoted
	Steps []step
}

// A step has the fields of all kinds, and Do says which count.
type step struct {
	Do string

	Ticket                  uint64
	Key                     quoted
	Item, Container, Host   int64
	Amount, Count           int64
	Currency                string
	Topic                   string
	Definition, Slot, Code  string
	Durability              int32
	Moves                   []message[api.Move]
	Data                    message[api.Data]
	Removed                 message[api.Removed]
	Held, Withdrawn, Breaks bool
	Ms                      int

	Reply    message[api.SyncResponse]
	Refusal  message[api.Refusal]
	Notices  []message[api.Notice]
	Message  message[api.Message]
	Messages []message[api.Delivery]
	IDs      message[api.IdBlock]

	Times, MaxBytes int
	Events          []expectedEvent
	Round           message[api.SyncRequest]
	Pulse           message[api.PulseRequest]
	Registers       bool
}

// quoted is a key, which JSON has as a string.
type quoted int64

func (q *quoted) UnmarshalJSON(text []byte) error {
	key, err := strconv.ParseInt(strings.Trim(string(text), `"`), 10, 64)
	*q = quoted(key)
	return err
}

// A message is in protobuf's JSON form, and nil if it is left out.
type message[T any] struct{ value *T }

func (m *message[T]) UnmarshalJSON(text []byte) error {
	m.value = new(T)
	// This is left until now, which spares megabytes a second parser.
	text = manyBytes.ReplaceAllFunc(text, func(found []byte) []byte {
		size, _ := strconv.Atoi(strings.Trim(string(found), `"@bytes`)) // the pattern has only digits there
		return slices.Concat([]byte(`"`), base64.StdEncoding.AppendEncode(nil, make([]byte, size)), []byte(`"`))
	})
	return protojson.Unmarshal(text, any(m.value).(proto.Message))
}

func TestScenarios(t *testing.T) {
	var cast map[string]message[api.Snapshot]
	readJSON(t, filepath.Join(scenarios, "cast.json"), nil, &cast)
	stored := map[quoted]*api.Snapshot{}
	for _, snapshot := range cast {
		stored[quoted(snapshot.value.Key)] = snapshot.value
	}
	files, err := filepath.Glob(filepath.Join(scenarios, "client", "*.json"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".json"), func(t *testing.T) {
			var cases []scenario
			readJSON(t, file, cast, &cases)
			for _, s := range cases {
				t.Run(s.Name, func(t *testing.T) { s.run(t, stored) })
			}
		})
	}
}

var (
	castName  = regexp.MustCompile(`"@[a-z]+"`)
	manyBytes = regexp.MustCompile(`"@\d+bytes"`)
)

func readJSON[T any](t *testing.T, file string, cast map[string]message[api.Snapshot], into *T) {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	decoder := json.NewDecoder(strings.NewReader(castName.ReplaceAllStringFunc(string(text), func(found string) string {
		name := strings.Trim(found, `"@`)
		require.Contains(t, cast, name)
		return fmt.Sprintf(`"%d"`, cast[name].value.Key)
	})))
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(into))
}

// A player plays the game's and the node's parts in one scenario.
type player struct {
	*testing.T
	host *Host
	link *fakeLink

	hostID      int64
	cursor      string
	replies     int
	inFlight    *api.SyncRequest
	pulsing     int64             // the host whose pulse is unanswered
	tickets     map[uint64]Ticket // by the scenario's numbers, as is wireTickets
	wireTickets map[uint64]uint64
	claims      map[quoted]*Claim // The game keeps its handles, even those that are stale.
	items       map[[2]int64]*Item
}

func (s scenario) run(t *testing.T, stored map[quoted]*api.Snapshot) {
	const year = 365 * 24 * time.Hour
	var held []*api.Snapshot
	for _, key := range s.Held {
		held = append(held, stored[key])
	}
	p := &player{
		T: t, hostID: firstHost, cursor: firstCursor, pulsing: firstHost,
		tickets: map[uint64]Ticket{}, wireTickets: map[uint64]uint64{}, claims: map[quoted]*Claim{}, items: map[[2]int64]*Item{},
	}
	p.host, p.link = hostHolding(t, Options{
		SaveInterval: cmp.Or(milliseconds(s.Options.SaveIntervalMs), year), GoodsInterval: milliseconds(s.Options.GoodsIntervalMs),
		NotGoods: s.Options.NotGoods, MaxPending: s.Options.MaxPending,
	}, held)
	at := 0
	defer func() {
		if t.Failed() {
			t.Logf("at step %d, which is %q", at+1, s.Steps[at].Do)
		}
	}()
	for at = range s.Steps {
		p.play(s.Steps[at])
	}
}

func milliseconds(n int) time.Duration { return time.Duration(n) * time.Millisecond }

func (p *player) play(s step) {
	p.keepHandles()
	sent := p.link.sent()
	switch {
	case s.Do == "wait":
		p.link.clock += milliseconds(s.Ms)
	case s.Do == "poll":
		p.poll(s)
	case s.Do == "finishStaging":
		p.finishStaging(s)
	case s.Do == "check":
		p.check(s)
	case !p.ask(s) && !p.change(s) && !p.answer(s):
		p.Fatalf("there is no step %q", s.Do)
	}
	require.Equal(p, sent, p.link.sent(), "only a poll sends")
}

// answer plays a step of the node's, and reports whether it is one.
func (p *player) answer(s step) bool {
	h := p.host
	switch s.Do {
	case "reply":
		p.reply(orEmpty(s.Reply.value))
	case "refuseRound":
		p.endRound()
		p.link.deliver(func() { h.roundRefused(s.Refusal.value) })
	case "databaseAway":
		require.NotNil(p, p.inFlight, "no round is in flight")
		p.link.deliver(h.databaseAway)
	case "news":
		id, reply := p.endPulse(), &api.PulseResponse{}
		for _, notice := range s.Notices {
			reply.Notices = append(reply.Notices, notice.value)
		}
		for _, delivery := range s.Messages {
			reply.Messages = append(reply.Messages, delivery.value)
		}
		p.link.deliver(func() { h.pulsed(id, reply) })
	case "refusePulse":
		id := p.endPulse()
		p.link.deliver(func() { h.end(id) })
	case "failPulse":
		p.link.deliver(func() { h.unreachable(errors.New("no node answers")) })
	case "register":
		p.hostID, p.cursor = s.Host, fmt.Sprint("first of ", s.Host)
		reply := &api.RegisterHostResponse{Host: s.Host, Cursor: []byte(p.cursor), Ids: s.IDs.value}
		p.link.deliver(func() { h.registered(reply) })
	default:
		return false
	}
	return true
}

func (p *player) reply(reply *api.SyncResponse) {
	p.endRound()
	p.replies++
	p.cursor = fmt.Sprint("reply ", p.replies)
	reply.Cursor = []byte(p.cursor)
	for _, answer := range reply.Answers {
		require.Contains(p, p.wireTickets, answer.Ticket, "no round has carried it")
		answer.Ticket = p.wireTickets[answer.Ticket]
	}
	p.link.deliver(func() { p.host.synced(reply) })
}

func (p *player) endRound() {
	require.NotNil(p, p.inFlight, "no round is in flight")
	p.inFlight = nil
}

func (p *player) endPulse() (host int64) {
	require.NotZero(p, p.pulsing, "no pulse is in flight")
	host, p.pulsing = p.pulsing, 0
	return host
}
