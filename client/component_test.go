package client_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/client"
)

func TestAComponentStoredAsBytesCanBeUpgradedToJSON(t *testing.T) {
	components := client.Components{}
	components.SetBytes("title", 1, []byte("the Bold"))
	title := client.Component[string]{Name: "title", Version: 2, Upgrade: func(_ uint32, old []byte) (string, error) {
		return string(old), nil
	}}
	require.NoError(t, title.Update(components, func(title *string) { *title += "er" }))
	stored, version, _ := components.Bytes("title")
	require.Equal(t, `"the Bolder"`, string(stored))
	require.EqualValues(t, 2, version)
}
