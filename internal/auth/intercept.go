package auth

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"connectrpc.com/connect/v2"
)

type callerKey struct{}

// Caller returns the key of a call that passed the guard.
func Caller(ctx context.Context) *Key {
	key, _ := ctx.Value(callerKey{}).(*Key)
	return key
}

// Intercept is a connect.ServerInterceptor. It admits a call whose "Authorization: Bearer KEY"
// has the scope for it.
func (g *Guard) Intercept(next connect.ServerFunc) connect.ServerFunc {
	return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
		key, err := g.admit(ctx, spec.Procedure)
		if err != nil {
			return err
		}
		return next(context.WithValue(ctx, callerKey{}, key), spec, stream)
	}
}

func (g *Guard) admit(ctx context.Context, procedure string) (*Key, error) {
	info, _ := connect.CallInfoForServerContext(ctx)
	kind, secret, _ := strings.Cut(info.RequestHeader().Get("Authorization"), " ")
	if !strings.EqualFold(kind, "Bearer") || secret == "" {
		return nil, connect.NewError(connect.CodeUnauthenticated,
			`send an API key as "Authorization: Bearer KEY"; make one with "nexus key create"`)
	}
	key, err := g.find(ctx, secret)
	scopes := scopesFor(procedure)
	switch {
	case err != nil:
		return nil, connect.NewError(connect.CodeUnavailable,
			"this node has not seen the API key, and cannot reach the database to check it").WithCause(err)
	case key == nil:
		return nil, connect.NewError(connect.CodeUnauthenticated, "the API key is unknown or revoked")
	case len(scopes) == 0:
		return nil, connect.Errorf(connect.CodePermissionDenied, "no scope allows %s", procedure)
	case !slices.ContainsFunc(scopes, key.Has):
		return nil, connect.Errorf(connect.CodePermissionDenied, "the key %q lacks the scope %s", key.Name, anyOf(scopes))
	}
	return key, nil
}

func anyOf(scopes []Scope) string {
	quoted := make([]string, len(scopes))
	for i, scope := range scopes {
		quoted[i] = strconv.Quote(string(scope))
	}
	return strings.Join(quoted, " or ")
}
