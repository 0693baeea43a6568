package api

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
)

// OptionalTime converts a time that may be unset.
func OptionalTime(t *time.Time) *timestamppb.Timestamp {
	if t == nil {
		return nil
	}
	return timestamppb.New(*t)
}
