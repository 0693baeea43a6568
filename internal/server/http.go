package server

import (
	"log/slog"
	"math"
	"net/http"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectgzip"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/connect/v2/connectproto"
	"connectrpc.com/grpcreflect/v2"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/semaphore"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/console"
	"github.com/nexus/nexus/repo/content"
	"github.com/nexus/nexus/repo/queries"
)

func (s *Server) httpServer() *http.Server {
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(true)
	return &http.Server{
		Handler: s.routes(), Protocols: protocols, TLSConfig: s.tls,
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 64 << 10,
		// Pings find a caller that vanished without closing its connection.
		HTTP2:    &http.HTTP2Config{SendPingTimeout: 30 * time.Second, WriteByteTimeout: time.Minute, MaxConcurrentStreams: 1000},
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
	}
}

func (s *Server) routes() http.Handler {
	calls := connect.NewServer(s.translateErrors, s.guard.Intercept)
	stateService{s}.register(calls)
	api.RegisterHostServiceHandler(calls, hostService{s})
	api.RegisterSceneServiceHandler(calls, s.scenes)
	api.RegisterAccountServiceHandler(calls, s.signOn)
	adminapi.RegisterAdminServiceHandler(calls, s.commands)
	api.RegisterContentServiceHandler(calls, content.NewCatalog(s.db))
	api.RegisterQueryServiceHandler(calls, queries.New(s.db))
	grpcreflect.Register(calls)

	strictJSON := connectproto.NewJSONCodec()
	strictJSON.UnmarshalOptions.DiscardUnknown = false // or a misspelt field would be saved as a zero

	budget := semaphore.NewWeighted(intakeBudget)
	mux := http.NewServeMux()
	connecthttp.Mount(mux, calls,
		connecthttp.WithCodecs(counting{&api.Codec{}}, counting{strictJSON}),
		connecthttp.WithReadMaxBytes(api.MaxFrameSize),
		connecthttp.WithCompressors(metered{connectgzip.New(), budget}),
		// Replies are never compressed: that costs more than a data centre's network saves.
		connecthttp.WithCompressMinBytes(math.MaxInt),
	)
	s.routeHealth(mux)
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
	mux.Handle(console.Root, s.console.Handler())
	mux.Handle("GET /{$}", http.RedirectHandler(console.Root, http.StatusFound))
	return meterIntake(budget, meterReplies(mux))
}
