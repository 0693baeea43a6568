package auth

import (
	"path"
	"strings"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

// A Scope is a part of the API that a key may use.
type Scope string

// The scopes. None includes another, except that Admin may run all that Moderate may.
const (
	Game     Scope = "game"     // game servers
	SignOn   Scope = "signon"   // gateways, which create accounts and read credentials
	Moderate Scope = "moderate" // the commands of a GameMaster
	Admin    Scope = "admin"    // the commands of an Administrator

	anyScope Scope = "any"
)

// Scopes lists the scopes that a key may have.
func Scopes() []Scope { return []Scope{Game, SignOn, Moderate, Admin} }

// needs says which scope each service needs. What is not here is denied.
var needs = map[string]Scope{
	api.StateServiceName:   Game,
	api.HostServiceName:    Game,
	api.SceneServiceName:   Game,
	api.ContentServiceName: Game,
	api.AccountServiceName: SignOn,
	// Each command checks the role that the scopes stand for, and audits a denial.
	adminapi.AdminServiceName: anyScope,

	"grpc.reflection.v1.ServerReflection":      anyScope,
	"grpc.reflection.v1alpha.ServerReflection": anyScope,
}

// scopeOf returns the scope that a procedure, such as /nexus.v1.HostService/Pulse, needs.
func scopeOf(procedure string) (Scope, bool) {
	scope, ok := needs[strings.TrimPrefix(path.Dir(procedure), "/")]
	return scope, ok
}
