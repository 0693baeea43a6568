package state

import (
	"github.com/google/uuid"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/receipts"
)

// Work is a request that is fit to be queued.
type Work struct {
	*api.Request
	stub receipts.Stub // zero for a save or a read
}

// Prepare refuses a request with a bad value. It takes the request over: it puts a name into
// its stored form, and gives an operation without an id one, so that the queue can retry it.
func (s *Store) Prepare(request *api.Request) (Work, *api.Refusal) {
	refusal := request.Validate()
	if name := nameIn(request); name != nil && refusal == nil {
		*name, refusal = s.names.Clean(*name)
	}
	if s.accounts != nil && refusal == nil {
		refusal = checkOneDatabase(request)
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
	work.stub, refusal = receipts.StubOf(withoutDirt(operation))
	return work, refusal
}

func nameIn(request *api.Request) *string {
	switch r := request.Request.(type) {
	case *api.Request_CreateCharacter:
		return &r.CreateCharacter.Name
	case *api.Request_RenameCharacter:
		return &r.RenameCharacter.Name
	case *api.Request_CreateGuild:
		return &r.CreateGuild.Name
	}
	return nil
}

// withoutDirt keeps a fingerprint cheap. A save's stamp already identifies what it carries.
func withoutDirt(operation api.Operation) api.Operation {
	stamp := func(save *api.SaveRequest) *api.SaveRequest {
		return &api.SaveRequest{Key: save.Key, Epoch: save.Epoch, Version: save.Version}
	}
	switch o := operation.(type) {
	case *api.ReleaseRequest:
		return &api.ReleaseRequest{Operation: o.Operation, Save: stamp(o.Save), ReserveFor: o.ReserveFor}
	case *api.TransferRequest:
		bare := &api.TransferRequest{Operation: o.Operation, Moves: o.Moves}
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

func (w Work) hasReceipt() bool { return w.stub.ID != uuid.Nil }

// batches reports whether the request is decided by package rules alone. The others are rare, and
// query their own tables, so each runs in a transaction of its own.
func (w Work) batches() bool {
	switch w.Request.Request.(type) {
	case *api.Request_Save, *api.Request_Claim, *api.Request_Release, *api.Request_Transfer, *api.Request_CreateCharacter:
		return true
	}
	return false
}
