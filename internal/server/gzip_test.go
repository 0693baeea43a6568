package server_test

import (
	"testing"

	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestLargeRequestsAreTakenUpToTheSameLimitWithOrWithoutGzip(t *testing.T) {
	r := newRig(t)
	alice := r.player(nil)
	blob := func(size int) *api.Data {
		return &api.Data{Components: map[string]*api.Component{"blob": {Data: make([]byte, size)}}}
	}
	gzip, grpc := connecthttp.WithSendGzip(), connecthttp.WithGRPC()
	for _, options := range [][]connecthttp.Option{{gzip}, {gzip, grpc}, {grpc}} {
		r.StateServiceClient = api.NewStateServiceClient(servertest.Dial(t, r.node.Addr, r.node.Key, options...))
		refused(t, api.Code_TOO_LARGE, alice.save(blob(api.MaxFrameSize)))
		require.NoError(t, alice.save(blob(api.MaxComponentSize)))
		assert.Len(t, r.load(alice.key).Data.Components["blob"].Data, api.MaxComponentSize)
	}
	response, _ := r.http(api.HostServiceTakeIdsProcedure, `{}`) //nolint:bodyclose // http has closed it
	assert.False(t, response.Uncompressed, "the reply was compressed")
}
