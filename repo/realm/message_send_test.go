package realm

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

func TestEachSenderHasItsOwnRateWhichCountsCopiesAndSize(t *testing.T) {
	limits := &messageLimits{}
	flooder, other := &meter{limits: limits, sender: 1}, &meter{limits: limits, sender: 2}
	require.False(t, flooder.Charge(api.MaxMessageRate/4+1, api.MaxMessageSize))
	require.True(t, flooder.Charge(api.MaxMessageRate/4, api.MaxMessageSize))
	require.Equal(t, api.MaxMessageRate, flooder.spent)
	require.True(t, other.Charge(api.MaxMessageRate, 0))
}
