package server

import (
	"context"
	"errors"
	"time"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/writebehind"
)

// stateService has the calls of StateService that are not one kind of Request.
type stateService struct{ *Server }

// register adds StateService. Each kind of Request is a call of its own too, and those all take the same path.
func (s stateService) register(calls *connect.Server) {
	own := map[string]connect.ServerFunc{
		api.StateServiceSyncProcedure:     unary(func() *api.SyncRequest { return &api.SyncRequest{} }, s.sync),
		api.StateServicePurchaseProcedure: unary(func() *api.PurchaseRequest { return &api.PurchaseRequest{} }, s.shop.Purchase),
	}
	methods := api.File_nexus_v1_state_proto.Services().ByName("StateService").Methods()
	for i := range methods.Len() {
		method := methods.Get(i)
		spec := connect.Spec{StreamType: connect.StreamTypeUnary, Schema: method, Procedure: "/" + api.StateServiceName + "/" + string(method.Name())}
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
		limitWriteTime(ctx)
		return stream.Send(reply)
	}
}

func (s stateService) call(ctx context.Context, payload api.Payload) (*api.Answer, error) {
	work, refusal := s.store.Prepare(api.NewRequest(payload))
	if refusal != nil {
		s.metrics.answered(kindOf(work), &api.Answer{Refusal: refusal})
		return nil, refusal
	}
	work.Room = roomOf(ctx)
	outcome, err := s.await(ctx, work)
	if err != nil {
		return nil, err
	}
	return outcome.Answer, outcome.Answer.Refusal.Err()
}

// roomPause is how long work waits when the node has no room for its reply.
const roomPause = 20 * time.Millisecond

// await queues work, and returns its outcome.
func (s stateService) await(ctx context.Context, work realm.Work) (realm.Outcome, error) {
	for {
		outcome, err := s.awaitOnce(ctx, work)
		if err != nil || !outcome.Answer.Later {
			return outcome, err
		}
		if time.Sleep(roomPause); ctx.Err() != nil {
			return outcome, ctx.Err()
		}
	}
}

func (s stateService) awaitOnce(ctx context.Context, work realm.Work) (none realm.Outcome, _ error) {
	answered := make(chan realm.Outcome, 1)
	ticket, err := s.submit(work, work.Keys(), func(outcome realm.Outcome) { answered <- outcome })
	if errors.Is(err, writebehind.ErrFull) {
		return none, connect.Errorf(connect.CodeResourceExhausted, "%v: send it again later", err)
	} else if err != nil {
		return none, connect.Errorf(connect.CodeUnavailable, "%v: send it again later", err)
	}
	var looks <-chan time.Time
	if work.Round != nil { // Its host keeps it, and may have another node to try.
		looks = time.Tick(100 * time.Millisecond)
	}
	for {
		select {
		case outcome := <-answered:
			return outcome, nil
		case <-ctx.Done():
			s.queue.Cancel(ticket)
			return none, ctx.Err()
		case <-looks:
			if s.db.Reachable() != nil {
				return none, s.databaseAway()
			}
		}
	}
}

// databaseAway is the one refusal of a round that is no answer to it.
func (s *Server) databaseAway() *api.Refusal {
	if s.db.Rewound() {
		return api.Refuse(api.Code_UNAVAILABLE, "", "%v", repo.ErrRewound)
	}
	return api.Refuse(api.Code_UNAVAILABLE, "", "this node's database is unreachable or takes no writes: send the same round again")
}
