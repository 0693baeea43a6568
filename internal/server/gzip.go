package server

import (
	"io"

	"connectrpc.com/connect/v2"
	"golang.org/x/sync/semaphore"
)

// metered is a compressor that charges the intake's budget as a message unfolds, since a small one
// can become very large. It is not told whose message it is, so the codec charges the call afterwards.
type metered struct {
	connect.Compressor
	budget *semaphore.Weighted
}

func (m metered) Decompress(src io.Reader) (io.ReadCloser, error) {
	unfolded, err := m.Compressor.Decompress(src)
	if err != nil {
		return nil, err
	}
	return unfolding{&intake{ReadCloser: unfolded, budget: m.budget, receiving: true}}, nil
}

type unfolding struct{ *intake }

func (u unfolding) Close() error {
	u.release()
	return u.intake.Close()
}
