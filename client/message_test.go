package client_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/relay"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func say(to int64, text string) client.Message { return client.Message{To: to, Data: []byte(text)} }

func announce(topic, text string) client.Message {
	return client.Message{Topic: topic, Data: []byte(text)}
}

func heard(g *clienttest.Game) string { return string(clienttest.Next[client.Received](g).Data) }

func awaitNoMessages(t *testing.T, node *servertest.Node) {
	t.Helper()
	require.Eventually(t, func() bool {
		var left int64
		return node.DB.Gorm(t.Context()).Table("realm.messages").Count(&left).Error == nil && left == 0
	}, clienttest.Patience, 10*time.Millisecond)
}

func TestAMessageReachesACharacterAGuildOrATopic(t *testing.T) {
	node := startNode(t)
	east, west := clienttest.Connect(t, node), clienttest.Connect(t, node)
	alice, bob, carol := east.NewPlayer(0), west.NewPlayer(0), west.NewPlayer(0)
	guild := created(east, east.CreateGuild("Herons", alice.Key(), "")).Key
	done(east, east.JoinGuild(guild, bob.Key(), ""))
	done(east, east.JoinGuild(guild, carol.Key(), ""))
	done(west, west.Subscribe("trade"))

	whisper := client.Message{To: bob.Key(), From: alice.Key(), Data: []byte{0, 0xff}}
	done(east, east.SendMessage(whisper))
	require.Equal(t, client.Received{Message: whisper, Claim: bob}, clienttest.Next[client.Received](west))
	done(east, east.SendMessage(announce("trade", "selling")))
	done(west, west.Unsubscribe("trade"))
	done(east, east.SendMessage(announce("trade", "sold")))
	done(east, east.SendMessage(say(guild, "raid")))
	done(east, east.SendMessage(say(carol.Key(), "last")))
	require.Equal(t, []string{"selling", "raid", "last"}, []string{heard(west), heard(west), heard(west)})
	require.Equal(t, client.Received{Message: say(guild, "raid")}, clienttest.Next[client.Received](east))

	east.Refusal(east.SendMessage(say(east.NewCharacter(nil), "")), api.Code_OFFLINE)
	east.Refusal(east.SendMessage(client.Message{}), api.Code_INVALID)
	east.Refusal(east.SendMessage(client.Message{To: guild, Data: make([]byte, api.MaxMessageSize+1)}), api.Code_TOO_LARGE)
}

func TestATransfersMessagesGoOnlyIfItCommits(t *testing.T) {
	g := startGame(t)
	alice, bob, offline := g.NewPlayer(10), g.NewPlayer(0), g.NewCharacter(nil)
	g.Refusal(g.Transfer(client.Tell(say(bob.Key(), "unpaid")), client.Pay(client.Key(offline), bob, gold, 1)), api.Code_NOT_ENOUGH)
	paid := g.Commit(client.Pay(alice, bob, gold, 1), client.Tell(say(offline, "")), client.Tell(say(bob.Key(), "paid")))
	require.Equal(t, []int32{1}, paid.Undelivered)
	require.Equal(t, "paid", heard(g))
}

func TestASingleCallSendsItsMessageOnceThoughTheRecipientIsLocked(t *testing.T) {
	node := startNode(t)
	g, calls := clienttest.Connect(t, node), api.NewStateServiceClient(node.Client(t))
	bob := g.NewPlayer(0).Key()
	lock := node.DB.Gorm(t.Context()).Begin()
	defer lock.Rollback()
	require.NoError(t, lock.Exec(`SELECT FROM realm.keys WHERE id = ? FOR UPDATE`, bob).Error)
	request := &api.SendMessageRequest{Operation: api.NewOperation().String(), Message: &api.Message{To: bob, Data: []byte("once")}}
	for range 2 {
		_, err := calls.SendMessage(patiently(t), request)
		require.NoError(t, err)
	}
	done(g, g.SendMessage(say(bob, "last")))
	require.Equal(t, []string{"once", "last"}, []string{heard(g), heard(g)})
}

func TestAHostKeepsItsTopicsWhenItRegistersAnewAndLosesWhatWaited(t *testing.T) {
	node := startNode(t)
	g, other := clienttest.Connect(t, node), clienttest.Connect(t, node)
	bob := g.NewPlayer(0).Key()
	done(g, g.Subscribe("trade"))
	done(other, other.SendMessage(say(bob, "unconfirmed")))
	_, err := api.NewHostServiceClient(node.Client(t)).EndHost(t.Context(), &api.EndHostRequest{Host: g.ID()})
	require.NoError(t, err)
	other.Refusal(other.SendMessage(say(bob, "")), api.Code_OFFLINE)
	awaitNoMessages(t, node)

	clienttest.Next[client.Registered](g)
	g.Unread = nil
	done(g, g.SendMessage(announce("trade", "back")))
	require.Equal(t, "back", heard(g))
}

func TestAMessageThatMissedAHandoffIsNotOvertaken(t *testing.T) {
	node := startNode(t)
	east, west := clienttest.Connect(t, node), clienttest.Connect(t, node)
	bob := east.NewPlayer(0)
	released(east, bob.HandOff(west.ID(), 0))
	done(east, east.SendMessage(say(bob.Key(), "between")))
	west.LogIn(bob.Key())
	require.Equal(t, "between", heard(west))
	// As a sender does that saw the character on its old host, and committed after the handoff.
	require.NoError(t, node.DB.Gorm(t.Context()).Exec(`INSERT INTO realm.messages (host_id, character_id, guild_id, sender_id, topic, data)
		VALUES (?, ?, 0, 0, '', 'late')`, east.ID(), bob.Key()).Error)
	done(east, east.SendMessage(say(bob.Key(), "next")))
	require.Equal(t, []string{"late", "next"}, []string{heard(west), heard(west)})
}

func TestAFullBacklogRefusesMessagesAndHoldsUpNoKick(t *testing.T) {
	node := startNode(t)
	slow, sender := clienttest.Connect(t, node), clienttest.Connect(t, node)
	bob := slow.NewPlayer(0)
	require.NoError(t, node.DB.Gorm(t.Context()).Exec(`INSERT INTO realm.messages (host_id, character_id, guild_id, sender_id, topic)
		SELECT ?, 0, 0, 0, 'flood' FROM generate_series(1, ?)`, slow.ID(), api.MaxBacklog).Error)
	for deadline := time.Now().Add(clienttest.Patience); len(sender.Commit(client.Tell(say(bob.Key(), ""))).Undelivered) == 0; {
		require.True(t, time.Now().Before(deadline), "the backlog is never found full")
	}
	sender.Refusal(sender.SendMessage(say(bob.Key(), "")), api.Code_BACKLOG_FULL)
	execute(t, node, `INSERT INTO realm.notices (host_id, kind, key_id, epoch, reason, parcel_id)
		SELECT host_id, 'KICKED', id, epoch, '', 0 FROM realm.keys WHERE id = `+strconv.FormatInt(bob.Key(), 10))
	clienttest.Next[client.Kicked](slow)
	require.LessOrEqual(t, len(slow.Unread), 2*api.MaxDeliveries)
}

func TestASaveOvertakesItsHostsFloodOfMessages(t *testing.T) {
	g := startGame(t)
	alice := g.NewPlayer(0)
	var last client.Ticket
	for range 5000 {
		last = g.SendMessage(announce("nobody", ""))
	}
	alice.Currencies[gold]++
	saved(g, alice.Save())
	require.Less(t, len(g.Unread), 5000/2)
	done(g, last)
}

func TestMessagesArriveOnceAndInOrderThroughHandoffsAndCutConnections(t *testing.T) {
	first := startNode(t)
	nodes := []*servertest.Node{first, servertest.Start(t, servertest.Like(first))}
	var games []*clienttest.Game // two zones and two senders
	var wires []*relay.Relay
	for i := range 4 {
		wire := relay.To(t, nodes[i%2].Addr)
		wires, games = append(wires, wire), append(games, clienttest.Connect(t, nodes[i%2], func(o *client.Options) { o.Addrs = []string{wire.Addr} }))
	}
	bob := games[0].NewPlayer(0).Key()
	const handoffs, ahead = 8, 40
	sent, got := map[int64]int{}, map[int64]int{} // by sender
	handed, sinceClaim := 0, 0
	for step, deadline := 0, time.Now().Add(3*clienttest.Patience); handed < handoffs || got[2] < sent[2] || got[3] < sent[3]; step++ {
		require.True(t, time.Now().Before(deadline), "sent %v, and got %v after %d handoffs", sent, got, handed)
		for i, g := range games {
			if sender := int64(i); i >= 2 && handed < handoffs && sent[sender] < got[sender]+ahead {
				g.SendMessage(client.Message{To: bob, From: sender, Data: []byte(strconv.Itoa(sent[sender]))})
				sent[sender]++
			}
			for event := range g.Poll() {
				switch e := event.(type) {
				case client.Received:
					require.Equal(t, strconv.Itoa(got[e.From]), string(e.Data))
					got[e.From]++
					if sinceClaim++; sinceClaim == 5 && handed < handoffs {
						e.Claim.HandOff(games[1-i].ID(), 0)
					}
				case client.Released:
					games[1-i].Claim(bob)
				case client.Claimed:
					handed, sinceClaim = handed+1, 0
				case client.Refused:
					require.FailNow(t, e.Refusal.Error())
				}
			}
		}
		if step%20 == 0 {
			wires[step/20%len(wires)].Cut()
		}
		time.Sleep(time.Millisecond) // the games' tick
	}
}

func TestARoundWritesALimitedShareOfMessagesAndKeepsTheRestInOrder(t *testing.T) {
	node := startNode(t)
	hosts, calls := api.NewHostServiceClient(node.Client(t)), api.NewStateServiceClient(node.Client(t))
	host, err := hosts.RegisterHost(t.Context(), &api.RegisterHostRequest{Name: "flooder", Rounds: true})
	require.NoError(t, err)
	payloads := []api.Payload{&api.SubscribeRequest{Topic: "flood"}}
	for range 513 {
		payloads = append(payloads, &api.SendMessageRequest{Message: &api.Message{Topic: "flood", Data: make([]byte, api.MaxMessageSize)}})
	}
	round := &api.SyncRequest{Host: host.Host, Cursor: host.Cursor}
	for i, payload := range append(payloads, &api.SubscribeRequest{Topic: "flood", Leave: true}, &api.ClaimRequest{World: "weather"}) {
		round.Requests = append(round.Requests, api.NewRequest(payload))
		round.Requests[i].Ticket = uint64(i + 1)
	}
	reply, err := calls.Sync(t.Context(), round)
	require.NoError(t, err)
	for i, answer := range reply.Answers {
		require.Nil(t, answer.Refusal)
		require.Equal(t, i == 513 || i == 514, answer.Later, "request %d", i)
	}
	news, err := hosts.Pulse(t.Context(), &api.PulseRequest{Host: host.Host})
	require.NoError(t, err)
	require.Len(t, news.Messages, 1<<20/api.MaxMessageSize)
}

func TestMessagesPastTheRateAreRefused(t *testing.T) {
	node := startNode(t)
	g := clienttest.Connect(t, node)
	execute(t, node, `INSERT INTO realm.hosts SELECT n, 'listener', '', 0, now(), now() + interval '1 hour' FROM generate_series(1000001, 1005001) AS n`)
	execute(t, node, `INSERT INTO realm.subscriptions SELECT id, 'everyone' FROM realm.hosts WHERE name = 'listener'`)
	g.Refusal(g.SendMessage(client.Message{Topic: "everyone", Data: make([]byte, api.MaxMessageSize)}), api.Code_TOO_FAST)
}
