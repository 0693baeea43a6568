package realm

import (
	"github.com/google/uuid"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/internal/receipts"
)

// Work is a request, or else a round, that is fit to be queued.
type Work struct {
	*api.Request
	Round *Round
	// Room is what the caller's reply has room for. Nil has room for anything.
	Room      *Room
	operation receipts.OperationID // zero for a save or a read
}

// Keys returns the keys that order the work. A round's is its host's id, negated, so that it waits for no other host.
func (w Work) Keys() []int64 {
	if w.Round != nil {
		return []int64{-w.Round.Host}
	}
	return w.Request.Keys()
}

// Prepare refuses a request with a bad value. It takes the request over: it puts a name into
// its stored form, and gives an operation without an id one, so that the queue can retry it.
func (s *Store) Prepare(request *api.Request) (Work, *api.Refusal) {
	refusal := request.Validate()
	if refusal == nil {
		refusal = s.fitToRealm(request)
	}
	work := Work{Request: request}
	operation := request.Operation()
	if refusal != nil || operation == nil {
		return work, refusal
	}
	if operation.GetOperation() == "" {
		message := operation.ProtoReflect()
		message.Set(message.Descriptor().Fields().ByName("operation"), protoreflect.ValueOfString(api.NewOperation().String()))
	}
	work.operation, refusal = receipts.Identify(withoutSavedData(operation))
	return work, refusal
}

// fitToRealm checks a valid request against what this realm is configured to allow, and puts a name into its stored form.
func (s *Store) fitToRealm(request *api.Request) (refusal *api.Refusal) {
	if named, ok := request.Payload().(api.Named); ok {
		name := named.NameField()
		*name, refusal = s.options.Names.Clean(*name)
	} else if s.accounts != nil {
		refusal = checkOneDatabase(request)
	}
	return refusal
}

// withoutSavedData keeps a fingerprint cheap. A save's key, epoch and version already identify what it carries.
func withoutSavedData(operation api.Operation) api.Operation {
	stamp := func(save *api.SaveRequest) *api.SaveRequest {
		return &api.SaveRequest{Key: save.Key, Epoch: save.Epoch, Version: save.Version}
	}
	switch o := operation.(type) {
	case *api.ReleaseRequest:
		return &api.ReleaseRequest{Operation: o.Operation, Save: stamp(o.Save), ReserveFor: o.ReserveFor}
	case *api.TransferRequest:
		bare := &api.TransferRequest{Operation: o.Operation, Moves: o.Moves, Order: o.Order}
		for _, save := range o.Saves {
			bare.Saves = append(bare.Saves, stamp(save))
		}
		return bare
	}
	return operation
}

// Merge returns one save with the effect of two, if there is one.
func Merge(a, b Work) (Work, bool) {
	merged := api.Merge(a.GetSave(), b.GetSave())
	return Work{Request: &api.Request{Request: &api.Request_Save{Save: merged}}}, merged != nil
}

func (w Work) hasReceipt() bool { return w.operation.UUID != uuid.Nil }
