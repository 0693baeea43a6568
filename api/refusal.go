package api

import (
	"errors"
	"fmt"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectproto"
)

// Refuse makes a refusal. Field may be empty.
func Refuse(code Code, field, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Field: field, Message: fmt.Sprintf(format, args...)}
}

// RefuseKey makes a refusal that names the key at fault.
func RefuseKey(code Code, key int64, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Key: key, Message: fmt.Sprintf(format, args...)}
}

// HostEnded refuses a request whose host is unknown or has ended.
func HostEnded() *Refusal {
	return Refuse(Code_HOST_ENDED, "host", "has ended or was never registered: register again")
}

// In puts the refusal's field inside the given one. A nil refusal stays nil.
func (r *Refusal) In(field string) *Refusal {
	switch {
	case r == nil:
	case r.Field == "":
		r.Field = field
	default:
		r.Field = field + "." + r.Field
	}
	return r
}

// At is In for one element of a list.
func (r *Refusal) At(list string, index int) *Refusal {
	if r == nil {
		return nil
	}
	return r.In(fmt.Sprintf("%s[%d]", list, index))
}

// About names the key at fault, unless the refusal already has one.
func (r *Refusal) About(key int64) *Refusal {
	if r != nil && r.Key == 0 {
		r.Key = key
	}
	return r
}

// Err returns the refusal as an error that is nil when the refusal is.
func (r *Refusal) Err() error {
	if r == nil {
		return nil
	}
	return r
}

func (r *Refusal) Error() string {
	if r.Field == "" {
		return fmt.Sprintf("%s (%s)", r.Message, r.Code)
	}
	return fmt.Sprintf("%s: %s (%s)", r.Field, r.Message, r.Code)
}

// RefusalOf finds the refusal in an error, whether it was made here or came from a plain call.
// It returns nil for a failure, which a retry may cure.
func RefusalOf(err error) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	remote, ok := errors.AsType[*connect.Error](err)
	if !ok {
		return nil
	}
	for _, detail := range remote.Details() {
		message, _ := connectproto.UnmarshalErrorDetail(detail)
		if refusal, ok := message.(*Refusal); ok {
			return refusal
		}
	}
	return nil
}
