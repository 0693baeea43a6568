package auth_test

import (
	"context"
	"log/slog"
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

const unlisted = "/nexus.v1.UnlistedService/Call"

// guarded returns a way to call through a guard, which gives 0 for a call that is admitted.
func guarded(t *testing.T, db *repo.DB) func(procedure, secret string) connect.Code {
	guard, err := auth.New(t.Context(), db, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	server := connect.NewServer(guard.Intercept)
	for _, procedure := range []string{api.HostServicePulseProcedure, unlisted} {
		server.Register(connect.Method{
			Spec:    connect.Spec{Procedure: procedure, StreamType: connect.StreamTypeUnary},
			Handler: func(context.Context, connect.Spec, connect.ServerStream) error { return nil },
		})
	}
	return func(procedure, secret string) connect.Code {
		info := new(connect.CallInfo)
		info.RequestHeader().Set("Authorization", "Bearer "+secret)
		if err := server.Call(t.Context(), procedure, info, nil); err != nil {
			return connect.CodeOf(err)
		}
		return 0
	}
}

func TestANewKeyWorksAtOnceButNotOnAnUnlistedService(t *testing.T) {
	db := repotest.New(t)
	call := guarded(t, db)
	secret, err := auth.NewMasterKey(t.Context(), db, "test")
	require.NoError(t, err)
	require.Zero(t, call(api.HostServicePulseProcedure, secret))
	require.Equal(t, connect.CodeUnauthenticated, call(api.HostServicePulseProcedure, secret+"A"))
	require.Equal(t, connect.CodePermissionDenied, call(unlisted, secret))
}

func TestKnownKeysWorkWithoutTheDatabase(t *testing.T) {
	db := repotest.New(t)
	secret, err := auth.NewMasterKey(t.Context(), db, "test")
	require.NoError(t, err)
	call := guarded(t, db)
	require.NoError(t, db.Close())
	require.Zero(t, call(api.HostServicePulseProcedure, secret))
	require.Equal(t, connect.CodeUnavailable, call(api.HostServicePulseProcedure, "unheard of"))
}
