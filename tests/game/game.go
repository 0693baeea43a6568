// Package game is the game servers of the fault harness. Each is a process that plays at random,
// and records what it does and hears.
//
// The harness shares no memory with one, so it may be written in any language. It reads its [Plan] as JSON from the
// environment, appends a line of JSON to its history for each [checker.Record], and finishes when its input ends.
package game

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/tests/checker"
)

// planVariable holds the plan of a process that is to be a game server.
const planVariable = "FAULT_HARNESS_GAME"

// timeout is how long a node may be silent.
const timeout = time.Second

// A Role says how a game server plays.
type Role string

// The roles.
const (
	Trader   Role = "trader"   // uses a client, and trades by Transfer
	Barterer Role = "barterer" // uses a client, and hands goods over by changing its claims' fields
	Careless Role = "careless" // makes single calls
)

// A Plan is all that a game server is told.
type Plan struct {
	Number     int64 // unique among the processes of a run
	Seed       uint64
	Role       Role
	Addrs      []string
	Key        string
	History    string // its own file
	Board      string // the file in which all game servers announce themselves and their handoffs
	Characters []int64
	Banks      []int64
	Population int
}

// Variable returns the environment variable that turns a process into this game server.
func (p Plan) Variable() string { return planVariable + "=" + string(must(json.Marshal(p))) }

// MainIfPlanned does nothing unless the process has a plan. Then it plays until its standard input
// ends, waits for its answers, and exits.
func MainIfPlanned() {
	text, planned := os.LookupEnv(planVariable)
	if !planned {
		return
	}
	s := &server{}
	check(json.Unmarshal([]byte(text), &s.Plan))
	s.file = must(checker.Open[checker.Record](s.History))
	open, stop := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
		time.AfterFunc(time.Minute, func() { log.Fatal("work is still unanswered a minute after the last fault") })
	}()
	if s.Role == Careless {
		playCarelessly(open, s)
	} else {
		playWithClient(open, s)
	}
	s.record(checker.Record{Kind: checker.Finished})
	os.Exit(0)
}

// A server is what all game servers share. It is safe for concurrent use.
type server struct {
	Plan
	mu     sync.Mutex
	file   *checker.File[checker.Record]
	serial int64
}

func (s *server) record(r checker.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	check(s.file.Append(r))
}

// next numbers a session or a transfer.
func (s *server) next() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.serial++
	return s.Number*1e9 + s.serial
}

func (s *server) random(stream int) *rand.Rand {
	return rand.New(rand.NewPCG(s.Seed, uint64(s.Number)<<32|uint64(stream)))
}

// The names that the currencies are stored under.
const (
	Gold   = "gold"
	Stamps = "stamps"
)

// Tally counts the transfers that have added one to it.
var Tally = client.Component[int64]{Name: "tally"}

func goodsOf(data *api.Data) checker.Goods {
	goods := checker.Goods{}.Add(checker.Goods{checker.Gold: data.GetCurrencies()[Gold], checker.Stamps: data.GetCurrencies()[Stamps]})
	goods.Add(checker.Goods{checker.Tally: must(Tally.Get(data.GetComponents()))})
	for _, item := range data.GetItems() {
		goods[item.Id] += item.Count
	}
	return goods
}

// Mark is the component in which a world key has its session and step, as two numbers with a space between. It is not goods.
const Mark = "mark"

// stateOf reads a world key, or a character, whose zone is its session and whose experience is its step.
func stateOf(data *api.Data) *checker.State {
	state := &checker.State{Step: data.GetState().GetProgress().GetXp(), Goods: goodsOf(data)}
	state.Session, _ = strconv.ParseInt(data.GetState().GetPosition().GetZone(), 10, 64) // it has none at first
	if mark := data.GetComponents()[Mark]; mark != nil {
		must(fmt.Sscan(string(mark.Data), &state.Session, &state.Step))
	}
	return state
}

func text(number int64) string { return fmt.Sprint(number) }

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
