package bench

import (
	"fmt"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/connect/v2/connectproto"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// A sender has all of its requests unanswered at once, and returns their answers in order.
type sender func(requests []proto.Message) ([]*api.Answer, error)

var interfaces = []struct {
	name string
	open func(testing.TB, *servertest.Node) sender
}{
	{"stream", openStream},
	{"grpc", plainCalls(connecthttp.WithGRPC())},
	{"json", plainCalls(connecthttp.WithCodecs(connectproto.NewJSONCodec()), connecthttp.WithProtoJSON())},
}

func plainCalls(options ...connecthttp.Option) func(testing.TB, *servertest.Node) sender {
	return func(t testing.TB, node *servertest.Node) sender {
		conn := servertest.Dial(t, node.Addr, node.Key, options...)
		return func(requests []proto.Message) ([]*api.Answer, error) {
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

func openStream(t testing.TB, node *servertest.Node) sender {
	stream, err := api.NewStateServiceClient(node.Client(t)).Exchange(t.Context())
	require.NoError(t, err)
	return func(requests []proto.Message) ([]*api.Answer, error) {
		batch, field := new(api.Requests), fieldFor(requests[0])
		for i, body := range requests {
			request := &api.Request{Ticket: uint64(i + 1)}
			request.ProtoReflect().Set(field, protoreflect.ValueOf(body.ProtoReflect()))
			batch.Requests = append(batch.Requests, request)
		}
		if err := stream.Send(batch); err != nil {
			return nil, err
		}
		answers := make([]*api.Answer, len(requests))
		for left := len(requests); left > 0; {
			received, err := stream.Receive()
			if err != nil {
				return nil, err
			}
			for _, answer := range received.Answers {
				if answer.Full || answer.Refusal != nil {
					return nil, fmt.Errorf("not committed: %v", answer)
				}
				answers[answer.Ticket-1] = answer
				left--
			}
		}
		return answers, nil
	}
}

// fieldFor finds where a stream's request holds this kind of body.
func fieldFor(body proto.Message) protoreflect.FieldDescriptor {
	fields := new(api.Request).ProtoReflect().Descriptor().Fields()
	for i := 0; ; i++ {
		if field := fields.Get(i); field.Message() == body.ProtoReflect().Descriptor() {
			return field
		}
	}
}
