package api

import (
	"reflect"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A Payload is one kind of request or of move, such as a *JoinGuildRequest or a *Pay.
// TestEveryRequestAndMoveIsDescribed fails for a kind that lacks these methods.
type Payload interface {
	proto.Message
	// appendKeys appends the keys whose work must stay in order with this, with 0 for one that is unset.
	appendKeys(keys []int64) []int64
	// validate checks all that can be checked without reading anything.
	validate() *Refusal
}

// An Operation is a request that leaves a receipt.
type Operation interface {
	proto.Message
	GetOperation() string
}

// A Named request gives a name to a character or a guild. The rules for names are configured, so nodes check them.
type Named interface{ NameField() *string }

// NewRequest wraps a payload, which must be that of a request.
func NewRequest(payload Payload) *Request {
	request := &Request{}
	message := request.ProtoReflect()
	message.Set(fieldFor(message, payload), protoreflect.ValueOfMessage(payload.ProtoReflect()))
	return request
}

func fieldFor(parent protoreflect.Message, payload Payload) protoreflect.FieldDescriptor {
	fields, wanted := parent.Descriptor().Fields(), payload.ProtoReflect().Descriptor()
	for i := range fields.Len() {
		if fields.Get(i).Message() == wanted {
			return fields.Get(i)
		}
	}
	panic("api: a " + parent.Descriptor().Name() + " cannot hold a " + wanted.Name())
}

// payloadIn unwraps a oneof, which is generated as a struct of one field. Protobuf's own reflection is too slow for every save.
func payloadIn[Wrapper comparable](oneof Wrapper) (payload Payload) {
	if wrapper := reflect.ValueOf(oneof); wrapper.IsValid() {
		payload, _ = reflect.TypeAssert[Payload](wrapper.Elem().Field(0))
	}
	return payload
}

// Payload returns what the request asks for, or nil if it is empty.
func (r *Request) Payload() Payload { return payloadIn(r.GetRequest()) }

// Operation returns the request's payload if it leaves a receipt. Saves and reads give nil.
func (r *Request) Operation() Operation {
	operation, _ := r.Payload().(Operation)
	return operation
}

// IsRead reports whether the request only reads.
func (r *Request) IsRead() bool {
	return r.GetSave() == nil && r.Payload() != nil && r.Operation() == nil
}

// Saves returns the saves that the request carries.
func (r *Request) Saves() []*SaveRequest {
	switch r := r.GetRequest().(type) {
	case *Request_Save:
		return []*SaveRequest{r.Save}
	case *Request_Release:
		return []*SaveRequest{r.Release.GetSave()}
	}
	return r.GetTransfer().GetSaves()
}

// Keys returns the keys that order the request, sorted.
func (r *Request) Keys() []int64 {
	payload := r.Payload()
	if payload == nil {
		return nil
	}
	keys := payload.appendKeys(nil)
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key int64) bool { return key == 0 })
}

// Validate checks all that can be checked without reading anything, apart from names.
func (r *Request) Validate() *Refusal {
	if operation := r.Operation(); operation != nil && (operation.GetOperation() != "" || r.GetTransfer() != nil) {
		if _, refusal := ParseOperation(operation.GetOperation()); refusal != nil {
			return refusal
		}
	}
	return r.validatePayload()
}

func (r *Request) validatePayload() *Refusal {
	switch payload := r.Payload(); {
	case payload == nil:
		return unknownKind("request")
	case r.SizeVT() > MaxRequestSize:
		return tooLarge("request", MaxRequestSize, "bytes")
	default:
		return payload.validate()
	}
}

func unknownKind(field string) *Refusal {
	return Refuse(Code_INVALID, field, "is empty, or of a kind that this nexus does not know")
}
