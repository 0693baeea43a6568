package admin_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// methods returns every call of the API, so that a new one is tested without being listed.
func methods() (all []protoreflect.MethodDescriptor) {
	protoregistry.GlobalFiles.RangeFilesByPackage("nexus.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				all = append(all, service.Methods().Get(j))
			}
		}
		return true
	})
	return all
}

// allowed says again, apart from the guard's table, who may make a call.
func allowed(method protoreflect.MethodDescriptor) []auth.Scope {
	administratorsOnly := []protoreflect.Name{
		"AddAccount", "SetPassword", "SetRole", "CreateKey", "ListKeys", "RevokeKey", "SetSetting", "ListAudit",
		"ImportCharacter", "ExportAccount", "EraseAccount", "EndHost",
	}
	switch method.Parent().FullName() {
	case api.AccountServiceName:
		return []auth.Scope{auth.SignOn}
	case api.HostServiceName, api.SceneServiceName:
		return []auth.Scope{auth.Game}
	case api.QueryServiceName, api.ContentServiceName:
		if method.Name() == "ListLiveHosts" {
			return []auth.Scope{auth.Game, auth.Read, auth.SignOn}
		}
		return []auth.Scope{auth.Game, auth.Read}
	case api.StateServiceName:
		if onlyReads(method) {
			return []auth.Scope{auth.Game, auth.Read}
		}
		return []auth.Scope{auth.Game}
	case adminapi.AdminServiceName:
		if slices.Contains(administratorsOnly, method.Name()) {
			return []auth.Scope{auth.Admin}
		}
		return []auth.Scope{auth.Moderate, auth.Admin}
	}
	return nil
}

// onlyReads asks the rule by which a node takes a call of StateService for a read.
func onlyReads(method protoreflect.MethodDescriptor) bool {
	request := new(api.Request)
	message := request.ProtoReflect()
	for i := range message.Descriptor().Fields().Len() {
		if field := message.Descriptor().Fields().Get(i); field.Message() == method.Input() {
			message.Mutable(field)
		}
	}
	return request.IsRead()
}

// callEmpty makes a call with an empty request, which on the wire is the same for every type.
func callEmpty(ctx context.Context, client *connect.Client, method protoreflect.MethodDescriptor) error {
	spec := connect.Spec{Procedure: fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name()), StreamType: connect.StreamTypeUnary}
	if !method.IsStreamingClient() && !method.IsStreamingServer() {
		return client.CallUnary(ctx, spec, new(emptypb.Empty), new(emptypb.Empty))
	}
	spec.StreamType = connect.StreamTypeBidi
	stream, err := client.CallClientStream(ctx, spec)
	if err != nil {
		return err
	}
	defer stream.Close()
	_ = stream.Send(new(emptypb.Empty)) // Receive tells why it failed
	_ = stream.CloseSend()
	return stream.Receive(new(emptypb.Empty))
}

func (r *testRealm) key(scope auth.Scope) *connect.Client {
	key := must(r.CreateKey(r.ctx, &adminapi.CreateKeyRequest{Name: string(scope), Scopes: []string{string(scope)}}))(r.t)
	return servertest.Dial(r.t, r.node.Addr, key.Secret)
}

func TestEveryCallNeedsAKeyWithItsScope(t *testing.T) {
	r := newRealm(t)
	require.Greater(t, len(methods()), 50)
	for _, method := range methods() {
		require.NotEmpty(t, allowed(method), "say who may call %s", method.FullName())
	}
	for _, secret := range []string{"", "nexus_wrong"} {
		client := servertest.Dial(t, r.node.Addr, secret)
		for _, method := range methods() {
			assert.Equal(t, connect.CodeUnauthenticated, connect.CodeOf(callEmpty(r.ctx, client, method)), method.FullName())
		}
	}
	deniedCommands := 0
	for _, scope := range auth.Scopes() {
		client := r.key(scope)
		for _, method := range methods() {
			err := callEmpty(r.ctx, client, method)
			if slices.Contains(allowed(method), scope) {
				assert.NotContains(t, []connect.Code{
					connect.CodeUnauthenticated, connect.CodePermissionDenied, connect.CodeUnimplemented, connect.CodeInternal,
				}, connect.CodeOf(err), "%s with %s: %v", method.FullName(), scope, err)
				continue
			}
			assert.Equal(t, connect.CodePermissionDenied, connect.CodeOf(err), "%s with %s", method.FullName(), scope)
			if method.Parent().FullName() == adminapi.AdminServiceName {
				deniedCommands++
			}
		}
	}
	require.Len(t, slices.DeleteFunc(r.audit(), func(e *adminapi.AuditEntry) bool { return e.Outcome != "denied" }), deniedCommands)
}

func TestNoReplyToAReadKeyHasAFieldForCredentialsOrEmails(t *testing.T) {
	seen := map[protoreflect.FullName]bool{}
	var walk func(protoreflect.MessageDescriptor)
	walk = func(message protoreflect.MessageDescriptor) {
		if message == nil || seen[message.FullName()] {
			return
		}
		seen[message.FullName()] = true
		for i := range message.Fields().Len() {
			field := message.Fields().Get(i)
			assert.NotRegexp(t, "email|username|password|credential|verifier|salt|secret", field.Name(), field.FullName())
			walk(field.Message())
		}
	}
	for _, method := range methods() {
		if slices.Contains(allowed(method), auth.Read) {
			walk(method.Output())
		}
	}
	require.Contains(t, seen, protoreflect.FullName("nexus.v1.Holdings"))
}

func TestARevokedKeyStopsWorking(t *testing.T) {
	r := newRealm(t)
	game := api.NewStateServiceClient(r.key(auth.Game))
	load := &api.LoadRequest{Key: r.hero}
	must(game.Load(r.ctx, load))(t)

	must(r.RevokeKey(r.ctx, &adminapi.RevokeKeyRequest{Name: "game"}))(t)
	require.Eventually(t, func() bool {
		_, err := game.Load(r.ctx, load)
		return connect.CodeOf(err) == connect.CodeUnauthenticated
	}, time.Minute, 10*time.Millisecond)
}
