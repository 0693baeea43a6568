package admin

import (
	"context"

	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/models/account"
)

// A Channel is what a command came through.
type Channel string

// The channels.
const (
	CLI     Channel = "cli"
	API     Channel = "api"
	Console Channel = "console"
)

// A Caller is who runs a command.
type Caller struct {
	Name    string
	Channel Channel
	Role    account.Role
}

type callerKey struct{}

// As returns a context whose commands are run by this caller. A call to the API needs none: its key is the caller.
func As(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// callerOf returns a caller with no role, who may do nothing, if the context names nobody.
func callerOf(ctx context.Context) Caller {
	if caller, ok := ctx.Value(callerKey{}).(Caller); ok {
		return caller
	}
	key := auth.Caller(ctx)
	if key == nil {
		return Caller{}
	}
	caller := Caller{Name: key.Actor(), Channel: API, Role: account.Regular}
	switch {
	case key.Has(auth.Admin):
		caller.Role = account.Administrator
	case key.Has(auth.Moderate):
		caller.Role = account.GameMaster
	}
	return caller
}
