// Package admin is the operator's commands, for the CLI, the API and the console alike.
//
// Each checks its caller's role. A change commits together with its audit entry,
// and an attempt that is denied or refused is recorded too.
package admin

import (
	"context"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/internal/signon"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
)

// Commands implements adminapi.AdminServiceHandler.
type Commands struct {
	db     *repo.DB
	store  *realm.Store
	signOn *signon.Service
	report func() *adminapi.NodeReport
}

// New returns the commands. Report describes the node that they run in, and is nil outside one.
func New(db *repo.DB, store *realm.Store, signOn *signon.Service, report func() *adminapi.NodeReport) *Commands {
	return &Commands{db, store, signOn, report}
}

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
