package realm

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/time/rate"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/internal/bulk"
)

var (
	messages      = bulk.Of[realm.Message]()
	subscriptions = bulk.Of[realm.Subscription]()
)

// home is the host that plays the key k or is being handed it, or 0.
const home = `CASE WHEN k.for_edit THEN 0 WHEN k.host_id = 0 AND k.reserved_until > now() THEN k.reserved_for ELSE k.host_id END`

func readAudiences(batch *pgx.Batch, facts *rules.Facts) {
	readRows(batch, keys, &facts.Whereabouts, "id", func(key *realm.Key) int64 { return key.ID })
	readLists(batch, &facts.GuildHosts, `SELECT DISTINCT guild_id, `+home+` FROM realm.guild_members
		CROSS JOIN LATERAL (SELECT * FROM realm.keys WHERE id = character_id LIMIT 1) AS k WHERE guild_id = ANY($1)`)
	readLists(batch, &facts.Subscribers, `SELECT topic, host_id FROM realm.subscriptions WHERE topic = ANY($1)`)
	readLists(batch, &facts.Topics, `SELECT host_id, topic FROM realm.subscriptions WHERE host_id = ANY($1)`)
}

func writeMessages(batch *pgx.Batch, w *rules.Workspace) {
	writeDepartures(batch, w.Departures)
	messages.Insert(batch, w.Messages)

	leaves := map[realm.Subscription]bool{} // the last word on each
	for _, change := range w.TopicChanges {
		leaves[change.Subscription] = change.Leave
	}
	var left []*realm.Subscription
	var hosts []int64
	var topics []string
	for subscription, leave := range leaves {
		if leave {
			left = append(left, &subscription)
		} else {
			hosts, topics = append(hosts, subscription.HostID), append(topics, subscription.Topic)
		}
	}
	subscriptions.Delete(batch, left)
	if len(hosts) > 0 {
		batch.Queue(`INSERT INTO realm.subscriptions SELECT * FROM unnest($1::bigint[], $2::text[]) ON CONFLICT DO NOTHING`, hosts, topics)
	}
}

// writeDepartures locks messages in the order of their ids, as all that waits for their locks does.
func writeDepartures(batch *pgx.Batch, departures []rules.Departure) {
	if len(departures) == 0 {
		return
	}
	next, seen := map[int64]int64{}, []int64{}
	for _, departure := range departures {
		if host, again := next[departure.Character]; !again || host != 0 {
			next[departure.Character] = departure.Next
		}
		seen = append(seen, departure.Seen...)
	}
	characters, hosts := slices.Collect(maps.Keys(next)), make([]int64, len(next))
	for i, character := range characters {
		hosts[i] = next[character]
	}
	batch.Queue(`WITH waiting AS MATERIALIZED (
			SELECT id, CASE WHEN id IN (SELECT unnest($3::bigint[])) THEN 0 ELSE ($2::bigint[])[array_position($1, character_id)] END AS next
			FROM realm.messages WHERE character_id <> 0 AND character_id = ANY($1::bigint[]) ORDER BY id + 0 FOR UPDATE), `+refile, characters, hosts, seen)
}

// refile ends a statement that has listed messages as waiting (id, next). Each goes to its next host, or is deleted if that is 0.
const refile = `dropped AS (DELETE FROM realm.messages WHERE id = ANY (ARRAY(SELECT id FROM waiting WHERE next = 0)))
	UPDATE realm.messages AS m SET host_id = next FROM waiting WHERE next <> 0 AND m.id = ANY (ARRAY[waiting.id])`

// messagesPerRound is what one round may write before its other messages are answered "later", so that its saves commit soon.
const messagesPerRound = 2048

// messageLimits is what a node knows of senders' rates and hosts' backlogs. It is kept in memory, so that sending counts no rows.
type messageLimits struct {
	mu    sync.Mutex
	rates map[int64]*rate.Limiter // by sending host. Single calls share that of 0.
	full  []int64
}

// refresh notes the hosts that are full, and forgets the senders that have been quiet.
func (l *messageLimits) refresh(full []int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.full = full
	maps.DeleteFunc(l.rates, func(_ int64, limiter *rate.Limiter) bool { return limiter.Tokens() >= api.MaxMessageRate })
}

// A meter is the rules.Meter of one round or single call.
type meter struct {
	limits *messageLimits
	sender int64
	spent  int
}

func (m *meter) IsFull(host int64) bool {
	m.limits.mu.Lock()
	defer m.limits.mu.Unlock()
	return slices.Contains(m.limits.full, host)
}

func (m *meter) Charge(copies, size int) bool {
	l := m.limits
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.rates == nil {
		l.rates = map[int64]*rate.Limiter{}
	}
	if l.rates[m.sender] == nil {
		l.rates[m.sender] = rate.NewLimiter(api.MaxMessageRate, api.MaxMessageRate)
	}
	const kibibyte = 1 << 10
	cost := max(copies, 1) * max((size+kibibyte-1)/kibibyte, 1)
	if !l.rates[m.sender].AllowN(time.Now(), cost) {
		return false
	}
	m.spent += cost
	return true
}
