package server

import (
	"context"
	"errors"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/writebehind"
)

// stateService has the calls of StateService that are not one kind of Request.
type stateService struct{ *Server }

// register adds StateService. Each kind of Request is a call of its own too, and those all take the same path.
func (s stateService) register(calls *connect.Server) {
	own := map[string]connect.ServerFunc{
		api.StateServiceExchangeProcedure: s.exchange,
		api.StateServicePurchaseProcedure: unary(func() *api.PurchaseRequest { return &api.PurchaseRequest{} }, s.shop.Purchase),
	}
	methods := api.File_nexus_v1_state_proto.Services().ByName("StateService").Methods()
	for i := range methods.Len() {
		method := methods.Get(i)
		spec := connect.Spec{StreamType: connect.StreamTypeUnary, Schema: method, Procedure: "/" + api.StateServiceName + "/" + string(method.Name())}
		if method.IsStreamingClient() {
			spec.StreamType = connect.StreamTypeBidi
		}
		handler := own[spec.Procedure]
		if handler == nil {
			input, _ := protoregistry.GlobalTypes.FindMessageByName(method.Input().FullName()) // it is generated with the service
			handler = unary(func() api.Payload { return input.New().Interface().(api.Payload) }, s.call)
		}
		calls.Register(connect.Method{Spec: spec, Handler: handler})
	}
}

func unary[Request, Reply any](empty func() Request, answer func(context.Context, Request) (Reply, error)) connect.ServerFunc {
	return func(ctx context.Context, _ connect.Spec, stream connect.ServerStream) error {
		request := empty()
		if err := stream.Receive(request); err != nil {
			return err
		}
		reply, err := answer(ctx, request)
		if err != nil {
			return err
		}
		return stream.Send(reply)
	}
}

func (s *Server) prepare(request *api.Request) (realm.Work, *api.Refusal) {
	work, refusal := s.store.Prepare(request)
	if refusal != nil {
		s.metrics.answered(kindOf(work), refusal)
	}
	return work, refusal
}

func (s stateService) call(ctx context.Context, payload api.Payload) (*api.Answer, error) {
	work, refusal := s.prepare(api.NewRequest(payload))
	if refusal != nil {
		return nil, refusal
	}
	answered := make(chan *api.Answer, 1)
	ticket, err := s.submit(work, work.Keys(), func(answer *api.Answer) { answered <- answer })
	if errors.Is(err, writebehind.ErrFull) {
		return nil, connect.Errorf(connect.CodeResourceExhausted, "%v: send it again later", err)
	} else if err != nil {
		return nil, connect.Errorf(connect.CodeUnavailable, "%v: send it again later", err)
	}
	select {
	case answer := <-answered:
		return answer, answer.Refusal.Err()
	case <-ctx.Done():
		s.queue.Cancel(ticket)
		return nil, ctx.Err()
	}
}
