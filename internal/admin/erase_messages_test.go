package admin_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

func TestErasingDeletesTheMessagesToAndFromAPerson(t *testing.T) {
	r := newRealm(t)
	l := r.live()
	must(r.game.Subscribe(r.ctx, &api.SubscribeRequest{Host: r.host, Topic: "trade"}))(t)
	for _, message := range []*api.Message{
		{To: l.main, Data: []byte("zqwhisper")}, {From: l.main, Topic: "trade", Data: []byte("zqshout")}, {Topic: "trade", Data: []byte("another's")},
	} {
		must(r.game.SendMessage(r.ctx, &api.SendMessageRequest{Message: message}))(t)
	}
	require.Len(t, marksIn(t, r.db)["realm.messages"], 2)
	must(r.EraseAccount(r.ctx, thePerson))(t)
	require.Empty(t, marksIn(t, r.db)["realm.messages"])
	require.Len(t, must(r.hosts.Pulse(r.ctx, &api.PulseRequest{Host: r.host}))(t).Messages, 1)
}
