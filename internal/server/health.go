package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	connectv1 "connectrpc.com/connect"
	"connectrpc.com/grpchealth"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/nexus/nexus/internal/ticks"
	"github.com/nexus/nexus/repo"
)

const (
	maxHealthRequest    = 1 << 10 // it comes without a key
	healthWatchInterval = 200 * time.Millisecond
)

// unready returns why no calls should be routed to this node, or nil. Anybody may read it, so it quotes no error.
func (s *Server) unready() error {
	switch {
	case s.serving.Err() != nil:
		return errors.New("draining")
	case s.db.Rewound():
		return repo.ErrRewound
	case s.db.Reachable() != nil:
		return errors.New("the database is unreachable, or takes no writes")
	}
	return nil
}

func (s *Server) routeHealth(mux *http.ServeMux) {
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := s.unready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		} else {
			fmt.Fprintln(w, "ready")
		}
	})
	// The library is built on the first major version of connect, so it is mounted beside the other services.
	mux.Handle(grpchealth.NewHandler(healthService{s}, connectv1.WithReadMaxBytes(maxHealthRequest)))
}

// healthService is grpc.health.v1. It says what /readyz does, of the node and of each of its services.
type healthService struct{ *Server }

func (s healthService) Check(_ context.Context, request *grpchealth.CheckRequest) (*grpchealth.CheckResponse, error) {
	named, _ := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(request.Service))
	if service, ok := named.(protoreflect.ServiceDescriptor); request.Service != "" && (!ok || service.FullName().Parent() != "nexus.v1") {
		return nil, connectv1.NewError(connectv1.CodeNotFound, fmt.Errorf("there is no service %q", request.Service))
	}
	if s.unready() == nil {
		return &grpchealth.CheckResponse{Status: grpchealth.StatusServing}, nil
	}
	return &grpchealth.CheckResponse{Status: grpchealth.StatusNotServing}, nil
}

// Watch has the library check again and again. It sends only what has changed.
func (healthService) Watch(ctx context.Context, _ *grpchealth.CheckRequest, check func()) (stop func(), err error) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for range ticks.Every(ctx, healthWatchInterval) {
			check()
		}
	}()
	return stop, nil
}
