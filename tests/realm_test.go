package tests

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/postgres"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/relay"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/tests/checker"
	"github.com/nexus/nexus/tests/game"
)

const (
	faultNodes      = 2
	faultZones      = 3 // and a barterer, and a careless game server
	faultPopulation = 100
	faultBanks      = 8
)

// programs are the files that the fault harness runs.
type programs struct{ nexus, barterer string }

// builtPrograms are made from the source as it is. The test's own binary is every game server.
func builtPrograms() programs { return programs{binary, os.Args[0]} }

// A faultRealm is the processes that the fault harness harms, and the links between them.
type faultRealm struct {
	*stage
	programs programs
	postgres *postgres.Server
	nodes    []*realmNode
	games    []*realmGame // the barterer is the first
	plan     game.Plan
	folder   string
	history  *checker.History

	mu    sync.Mutex
	files []*checker.File[checker.Record]
	ran   []*process
}

type realmNode struct {
	*process
	front, back *relay.Relay
	env         env
}

type realmGame struct {
	*process
	role  game.Role
	input io.Closer
}

func newFaultRealm(t *testing.T, run programs, seed uint64) *faultRealm {
	server := pgtest.Private(t)
	database := server.ConnectionString("postgres")
	require.NoError(t, repotest.Migrate(database))
	r := &faultRealm{stage: newStage(t, database), programs: run, postgres: server, folder: t.ArtifactDir(), history: checker.New()}
	r.plan = game.Plan{Seed: seed, Key: r.key, Board: filepath.Join(r.folder, "board.jsonl")}
	for range faultNodes {
		back, through := relay.ToDatabase(t, database)
		n := &realmNode{front: relay.New(t), back: back, env: onDatabase(through, append(crowded, "NEXUS_HOSTS_LEASE=750ms")...)}
		r.startNode(n)
		r.nodes, r.plan.Addrs = append(r.nodes, n), append(r.plan.Addrs, n.front.Addr)
	}

	host := r.connect(r.plan.Addrs...)
	start := &api.Data{Currencies: map[string]int64{game.Gold: 100}, Items: []*api.Item{{Definition: "sword", Count: 1}}}
	r.plan.Characters = r.characters(host, r.plan.Addrs[0], 2*faultZones*faultPopulation, start)
	for i, founder := range r.plan.Characters[:faultBanks] {
		host.CreateGuild(fmt.Sprint("Guild ", i), founder, "")
	}
	for _, guild := range answers[client.Created](t, host) {
		r.plan.Banks = append(r.plan.Banks, guild.Key)
	}
	require.NoError(t, host.Close(t.Context()))
	return r
}

// startNode returns once the node serves. Like any supervisor, it tries again if a fault stops the start.
func (r *faultRealm) startNode(n *realmNode) {
	for {
		cmd := n.env.command(r.t, "serve")
		cmd.Path = r.programs.nexus
		n.process = r.start(cmd)
		if addr := n.await(`msg=serving address=(\S+)|(?m)^nexus: `); addr != "" {
			n.front.SetTarget("tcp", addr)
			return
		}
		require.Error(r.t, n.wait())
		require.Regexp(r.t, `(?i)postgres|database|EOF|conn`, n.text())
		pause(r.t.Context(), restartPause)
	}
}

func (r *faultRealm) startGame(g *realmGame) {
	r.mu.Lock()
	plan := r.plan
	plan.Number, plan.Role, plan.Population = int64(len(r.files)+1), g.role, faultPopulation
	plan.History = filepath.Join(r.folder, fmt.Sprintf("game-%d.jsonl", plan.Number))
	file, err := checker.Open[checker.Record](plan.History)
	r.files = append(r.files, file)
	r.mu.Unlock()
	require.NoError(r.t, err)
	r.t.Cleanup(func() { require.NoError(r.t, file.Close()) })

	first := int(plan.Number) % len(plan.Addrs)
	plan.Addrs = slices.Concat(plan.Addrs[first:], plan.Addrs[:first])
	cmd := exec.Command(os.Args[0])
	switch g.role {
	case game.Careless:
		plan.Population = 4
	case game.Barterer:
		plan.Population, cmd = 40, exec.Command(r.programs.barterer)
	case game.Trader:
	}
	cmd.Env = append(os.Environ(), plan.Variable())
	g.input, err = cmd.StdinPipe()
	require.NoError(r.t, err)
	g.process = r.start(cmd)
}

func (r *faultRealm) start(cmd *exec.Cmd) *process {
	p := start(r.t, cmd)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ran = append(r.ran, p)
	return p
}

// catchUp reads what the game servers, dead or alive, have recorded.
func (r *faultRealm) catchUp() {
	r.mu.Lock()
	files := r.files
	r.mu.Unlock()
	for _, file := range files {
		require.NoError(r.t, file.CatchUp(r.history.Add))
	}
}

// leftOut reads the nodes' logs for the one exception to "one moment" that these faults can cause.
func (r *faultRealm) leftOut() map[int64][]int64 {
	keys, line := map[int64][]int64{}, regexp.MustCompile(`saved without it" host=(\d+) key=(\d+)`)
	for _, p := range r.ran {
		for _, match := range line.FindAllStringSubmatch(p.text(), -1) {
			var host, key int64
			_, err := fmt.Sscan(match[1]+" "+match[2], &host, &key)
			require.NoError(r.t, err)
			keys[host] = append(keys[host], key)
		}
	}
	return keys
}

// stored reads the world straight from the tables.
func (r *faultRealm) stored() checker.Snapshot {
	world := checker.Snapshot{Keys: map[int64]checker.State{}, Applied: map[int64]int{}, LeftOut: r.leftOut()}
	scan := func(query string, row func(a, b, c int64)) {
		rows, err := repotest.Open(r.t, r.database).Gorm(r.t.Context()).Raw(query).Rows()
		require.NoError(r.t, err)
		defer rows.Close()
		for rows.Next() {
			var a, b, c int64
			require.NoError(r.t, rows.Scan(&a, &b, &c))
			row(a, b, c)
		}
		require.NoError(r.t, rows.Err())
	}
	scan(`SELECT id, coalesce(nullif(zone, '')::bigint, mark[1]::bigint, 0), coalesce(xp, mark[2]::bigint, 0)
		FROM realm.keys LEFT JOIN realm.characters USING (id) LEFT JOIN (
			SELECT key_id AS id, string_to_array(encode(data, 'escape'), ' ') AS mark FROM realm.components WHERE name = '`+game.Mark+`'
		) AS marks USING (id)`,
		func(key, session, step int64) {
			world.Keys[key] = checker.State{Session: session, Step: step, Goods: checker.Goods{}}
		})
	world.Keys[game.Market] = checker.State{Goods: checker.Goods{}}
	scan(`SELECT CASE label WHEN '`+game.Auction+`' THEN `+strconv.Itoa(game.Market)+` ELSE id END, good, amount FROM (
		SELECT holder_id, id, count FROM realm.items UNION ALL
		SELECT key_id, `+strconv.Itoa(checker.Tally)+`, encode(data, 'escape')::bigint FROM realm.components WHERE name = '`+game.Tally.Name+`' UNION ALL
		SELECT id, CASE currency WHEN '`+game.Gold+`' THEN `+strconv.Itoa(checker.Gold)+` ELSE `+strconv.Itoa(checker.Stamps)+` END, amount
		FROM realm.keys, unnest(currencies, amounts) AS u (currency, amount)) AS held (id, good, amount) LEFT JOIN realm.parcels USING (id)`,
		func(key, good, amount int64) {
			require.NotNil(r.t, world.Keys[key].Goods, "item %d has no holder", good)
			world.Keys[key].Goods.Add(checker.Goods{good: amount})
		})
	scan(`SELECT reason::bigint, count(*), 0 FROM realm.ledger WHERE reason ~ '^\d+$' GROUP BY reason`,
		func(transfer, times, _ int64) { world.Applied[transfer] = int(times) })
	return world
}
