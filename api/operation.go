package api

import (
	"encoding/binary"
	"time"

	"github.com/google/uuid"
)

// NewOperation returns an operation id that is dated now. It does not use uuid.NewV7, which never goes
// back in time, and so would repeat one wrong reading of the clock in every later id of the process.
func NewOperation() uuid.UUID {
	const version = 7 << 12
	id, now := uuid.New(), time.Now()
	fraction := now.Nanosecond() % 1e6 >> 8 // of the millisecond, so that ids still sort by time
	binary.BigEndian.PutUint64(id[:], uint64(now.UnixMilli())<<16|version|uint64(fraction))
	return id
}
