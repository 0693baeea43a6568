// Package admin is the operator's commands, for the CLI, the API and the console alike.
//
// Each checks its caller's role. A change commits together with its audit entry,
// and an attempt that is denied or refused is recorded too.
package admin

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/signon"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/state"
)

// Commands implements api.AdminServiceHandler.
type Commands struct {
	db     *repo.DB
	store  *state.Store
	signOn *signon.Service
	report func() *api.NodeReport
}

// New returns the commands. Report describes the node that they run in, and is nil outside one.
func New(db *repo.DB, store *state.Store, signOn *signon.Service, report func() *api.NodeReport) *Commands {
	return &Commands{db, store, signOn, report}
}
