package api_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

func TestOneWrongReadingOfTheClockSpoilsNoLaterOperationID(t *testing.T) {
	for _, ahead := range []time.Duration{100 * 365 * 24 * time.Hour, 0} {
		synctest.Test(t, func(t *testing.T) { // each starts its clock afresh
			time.Sleep(ahead)
			id, refusal := api.ParseOperation(api.NewOperation().String())
			require.Nil(t, refusal)
			require.WithinDuration(t, time.Now(), time.Unix(id.Time().UnixTime()), time.Millisecond)
			require.NotEqual(t, id, api.NewOperation())
		})
	}
}
