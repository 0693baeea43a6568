package server

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"

	"connectrpc.com/connect/v2/connectgzip"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/semaphore"
)

func TestAMessageStopsUnfoldingOnceTheBudgetIsSpent(t *testing.T) {
	t.Parallel()
	const room = 4 << 20
	var folded bytes.Buffer
	writer := gzip.NewWriter(&folded)
	_, err := writer.Write(make([]byte, room))
	require.NoError(t, err)
	require.NoError(t, writer.Close())

	budget := semaphore.NewWeighted(room)
	message, err := metered{connectgzip.New(), budget}.Decompress(&folded)
	require.NoError(t, err)
	unfolded, err := io.Copy(io.Discard, message)
	require.ErrorIs(t, err, errNoRoom)
	assert.LessOrEqual(t, unfolded, int64(room/costOfByte))
	require.NoError(t, message.Close())
	assert.True(t, budget.TryAcquire(room), "the budget is whole again")
}
