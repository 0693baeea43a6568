package api

import (
	"bytes"
	"context"
	"io"
	"sync"

	"connectrpc.com/connect/v2/connectproto"
)

// Codec is the protobuf wire format through generated code, which is faster than reflection.
// It also lets invalid UTF-8 through, so that one bad string is refused by name
// instead of failing the round for every request beside it.
type Codec struct{ connectproto.BinaryCodec }

type generated interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVT([]byte) error
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// MarshalWrite implements connect.Codec.
func (c *Codec) MarshalWrite(ctx context.Context, dst io.Writer, message any) error {
	fast, ok := message.(generated)
	if !ok {
		return c.BinaryCodec.MarshalWrite(ctx, dst, message)
	}
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	size := fast.SizeVT()
	buffer.Reset()
	buffer.Grow(size)
	wire := buffer.AvailableBuffer()[:size]
	if _, err := fast.MarshalToSizedBufferVT(wire); err != nil {
		return err
	}
	_, err := dst.Write(wire)
	return err
}

// UnmarshalRead implements connect.Codec.
func (c *Codec) UnmarshalRead(ctx context.Context, src io.Reader, message any) error {
	fast, ok := message.(generated)
	if !ok {
		return c.BinaryCodec.UnmarshalRead(ctx, src, message)
	}
	if whole, ok := src.(*bytes.Buffer); ok {
		return fast.UnmarshalVT(whole.Next(whole.Len()))
	}
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if _, err := buffer.ReadFrom(src); err != nil {
		return err
	}
	return fast.UnmarshalVT(buffer.Bytes())
}
