package bench

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/connect/v2/connectproto"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// A sender has all of its requests unanswered at once, and returns their answers in order.
type sender func(requests []proto.Message) ([]*api.Answer, error)

var interfaces = []struct {
	name string
	open func(testing.TB, *servertest.Node) (host int64, _ sender)
}{
	{"rounds", openRounds},
	{"grpc", plainCalls(connecthttp.WithGRPC())},
	{"json", plainCalls(connecthttp.WithCodecs(connectproto.NewJSONCodec()), connecthttp.WithProtoJSON())},
}

func plainCalls(options ...connecthttp.Option) func(testing.TB, *servertest.Node) (int64, sender) {
	return func(t testing.TB, node *servertest.Node) (int64, sender) {
		conn := servertest.Dial(t, node.Addr, node.Key, options...)
		return registerHost(t, node, false).Host, func(requests []proto.Message) ([]*api.Answer, error) {
			method := strings.TrimSuffix(string(proto.MessageName(requests[0]).Name()), "Request")
			spec := connect.Spec{StreamType: connect.StreamTypeUnary, Procedure: fmt.Sprintf("/%s/%s", api.StateServiceName, method)}
			answers := make([]*api.Answer, len(requests))
			var calls errgroup.Group
			for i, request := range requests {
				answers[i] = new(api.Answer)
				calls.Go(func() error { return conn.CallUnary(t.Context(), spec, request, answers[i]) })
			}
			return answers, calls.Wait()
		}
	}
}

func registerHost(t testing.TB, node *servertest.Node, rounds bool) *api.RegisterHostResponse {
	host, err := api.NewHostServiceClient(node.Client(t)).RegisterHost(t.Context(), &api.RegisterHostRequest{Name: "bench", Rounds: rounds})
	require.NoError(t, err)
	return host
}

func openRounds(t testing.TB, node *servertest.Node) (int64, sender) {
	host, state := registerHost(t, node, true), api.NewStateServiceClient(node.Client(t))
	return host.Host, func(payloads []proto.Message) ([]*api.Answer, error) {
		answers, round := make([]*api.Answer, len(payloads)), asRound(payloads)
		for len(round.Saves)+len(round.Requests) > 0 {
			round.Host, round.Cursor = host.Host, host.Cursor
			reply, err := state.Sync(t.Context(), round)
			if err != nil || len(reply.Unsaved) > 0 {
				return nil, errors.Join(err, fmt.Errorf("not saved: %v", reply.GetUnsaved()))
			}
			sent := round.Requests
			host.Cursor, round = reply.Cursor, &api.SyncRequest{}
			for i, answer := range reply.Answers {
				if answers[answer.Ticket-1] = answer; answer.Refusal != nil {
					return nil, answer.Refusal
				} else if answer.Later {
					round.Requests = append(round.Requests, sent[i])
				}
			}
		}
		return answers, nil
	}
}

// asRound takes what single calls would carry, and lays it out as a round does.
func asRound(payloads []proto.Message) *api.SyncRequest {
	round := &api.SyncRequest{}
	for i, payload := range payloads {
		request := api.NewRequest(payload.(api.Payload))
		for _, save := range request.Saves() {
			if !save.IsEmpty() {
				round.Saves = append(round.Saves, &api.SaveRequest{Key: save.Key, Epoch: save.Epoch, Data: save.Data})
			}
			save.Version, save.Base, save.Data = 0, 0, nil
		}
		if transfer := request.GetTransfer(); transfer != nil {
			transfer.Operation = ""
		}
		if request.Ticket = uint64(i + 1); request.GetSave() == nil {
			round.Requests = append(round.Requests, request)
		}
	}
	return round
}
