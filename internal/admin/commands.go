// Package admin is the operator's commands, for the CLI, the API and the console alike.
//
// Each checks its caller's role. A change commits together with its audit entry,
// and an attempt that is denied or refused is recorded too.
package admin

import (
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/signon"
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
