package server_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func (r *rig) health(service string) string {
	_, body := r.http("/grpc.health.v1.Health/Check", `{"service": "`+service+`"}`) //nolint:bodyclose // http has closed it
	return body
}

func TestGRPCHealthNeedsNoKeyAndFollowsTheDrain(t *testing.T) {
	r := newRig(t)
	assert.Contains(t, r.health(api.StateServiceName), `SERVING"`)
	assert.NotContains(t, r.health(api.StateServiceName), "NOT_")
	assert.Contains(t, r.health("nexus.v1.Nothing"), "not_found")

	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	const emptyMessage, serving, notServing = "\x00\x00\x00\x00\x00", "\x00\x00\x00\x00\x02\x08\x01", "\x00\x00\x00\x00\x02\x08\x02"
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+r.node.Addr+"/grpc.health.v1.Health/Watch", strings.NewReader(emptyMessage)))(t)
	request.Header.Set("Content-Type", "application/grpc")
	response, err := transport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	next := func() string { return string(must(io.ReadAll(io.LimitReader(response.Body, int64(len(serving)))))(t)) }

	assert.Equal(t, serving, next())
	go func() { _ = r.node.Stop() }()
	assert.Equal(t, notServing, next())
}

func TestEveryCounterIsThereFromTheStart(t *testing.T) {
	t.Parallel()
	r := &rig{t: t, node: servertest.Start(t)}
	metrics := r.page("/metrics")
	for _, series := range []string{
		`refusals_total{code="INVALID"}`, `refusals_total{code="STALE_BASE"}`, `sets_total{kind="load"}`, `full_total`,
		`batch_failures_total{worker="save"}`, `batch_failures_total{worker="load"}`,
		`batch_seconds_count{worker="load"}`, `batch_sets_count{worker="save"}`,
	} {
		assert.Contains(t, metrics, "\nnexus_"+series+" 0\n")
	}
	status := must(adminapi.NewAdminServiceClient(r.node.Client(t)).GetStatus(t.Context(), &adminapi.PageRequest{}))(t)
	assert.Empty(t, status.Nodes[0].Totals.Refusals, "the console lists only those that have happened")
}
