package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"

	"connectrpc.com/connect/v2"
	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
)

// The queue's caps begin once a message is decoded. Until then, large messages share one budget.
// Past it they are turned away, not held up: a waiting call would fill its HTTP/2 connection's window,
// and stall those that it waits for.
const (
	intakeBudget = 192 << 20
	// largeMessage is above the Go client's rounds, so ordinary work is never turned away.
	largeMessage = 512 << 10
	// A byte is held in a buffer that doubles, and again when it is decoded.
	costOfByte  = 3
	costOfValue = 160
	// envelopeSize is what gRPC puts before a message.
	envelopeSize = 5
)

// An intake is a call's body. It charges the message that is being received to the budget.
type intake struct {
	io.ReadCloser
	budget *semaphore.Weighted

	mu         sync.Mutex
	receiving  bool
	size, held int64
	turnedAway bool
}

type intakeKey struct{}

func meterIntake(budget *semaphore.Weighted, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := &intake{ReadCloser: r.Body, budget: budget}
		r = r.WithContext(context.WithValue(r.Context(), intakeKey{}, body))
		r.Body = body
		next.ServeHTTP(w, r)
	})
}

func intakeOf(ctx context.Context) *intake { return ctx.Value(intakeKey{}).(*intake) }

func (in *intake) Read(into []byte) (int, error) {
	n, err := in.ReadCloser.Read(into)
	if err := in.charge(n, 0); err != nil {
		return 0, err
	}
	return n, err
}

func (in *intake) charge(bytes, values int) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.size += int64(bytes)
	if !in.receiving || in.size <= largeMessage {
		return nil
	}
	if in.size > api.MaxFrameSize+envelopeSize { // or all that it claims to hold would be read, and discarded
		return messageTooLarge()
	}
	more := in.size*costOfByte + int64(values)*costOfValue - in.held
	if more <= 0 { // a plain gRPC call reads on to its end, after its values have been charged
		return nil
	}
	if in.turnedAway = in.turnedAway || !in.budget.TryAcquire(more); in.turnedAway {
		return noRoom()
	}
	in.held += more
	return nil
}

// uncharged returns how much larger a message is than what was read for it, as it is when it came compressed.
func (in *intake) uncharged(size int) int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return max(0, size-int(in.size))
}

// receive holds a message's share of the budget until it is decoded.
func (in *intake) receive(stream connect.ServerStream, message any) (turnedAway bool, err error) {
	in.mu.Lock()
	in.receiving, in.size = true, 0
	in.mu.Unlock()
	defer func() { turnedAway = in.release() || errors.Is(err, errNoRoom) }()
	return false, stream.Receive(message)
}

func (in *intake) release() (turnedAway bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.held > 0 {
		in.budget.Release(in.held)
	}
	in.receiving, in.held = false, 0
	return in.turnedAway
}

func messageTooLarge() error {
	return api.Refuse(api.Code_TOO_LARGE, "", "the message is over the limit of %d bytes", api.MaxFrameSize)
}

var errNoRoom = errors.New("too many large messages are arriving at once: send it again later")

func noRoom() error {
	return connect.NewError(connect.CodeResourceExhausted, errNoRoom.Error()).WithCause(errNoRoom)
}

// counting is a codec that decodes only what has been counted and charged.
type counting struct{ connect.Codec }

func (c counting) UnmarshalRead(ctx context.Context, src io.Reader, message any) error {
	buffer, ok := src.(*bytes.Buffer)
	if !ok {
		buffer = new(bytes.Buffer)
		if _, err := buffer.ReadFrom(src); err != nil {
			return err
		}
	}
	in := intakeOf(ctx)
	if err := in.charge(in.uncharged(buffer.Len()), 0); err != nil {
		return err
	}
	var values int
	var refusal *api.Refusal
	if c.Name() == connect.CodecNameJSON {
		values, refusal = api.CountJSONValues(buffer.Bytes())
	} else {
		values, refusal = api.CountValues(buffer.Bytes(), message.(proto.Message))
	}
	if refusal != nil {
		return refusal
	}
	if err := in.charge(0, values); err != nil {
		return err
	}
	return c.Codec.UnmarshalRead(ctx, buffer, message)
}
