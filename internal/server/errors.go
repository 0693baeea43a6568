package server

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectproto"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/scenes"
)

// refusalHeader repeats a refusal's code for callers that do not decode error details.
const refusalHeader = "Nexus-Refusal"

// statuses gives a refusal its gRPC and HTTP status. Any other is a failed precondition.
var statuses = map[api.Code]connect.Code{
	api.Code_INVALID:         connect.CodeInvalidArgument,
	api.Code_TOO_LARGE:       connect.CodeInvalidArgument,
	api.Code_TOO_MANY_MOVES:  connect.CodeInvalidArgument,
	api.Code_NOT_FOUND:       connect.CodeNotFound,
	api.Code_NAME_TAKEN:      connect.CodeAlreadyExists,
	api.Code_ID_TAKEN:        connect.CodeAlreadyExists,
	api.Code_UNAVAILABLE:     connect.CodeUnavailable,
	api.Code_FORBIDDEN:       connect.CodePermissionDenied,
	api.Code_BAD_CREDENTIALS: connect.CodePermissionDenied,
}

// translateErrors is the one place where a handler's error becomes the caller's. Causes stay in the log.
func (s *Server) translateErrors(next connect.ServerFunc) connect.ServerFunc {
	return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
		err := repo.ErrRewound
		if !s.db.Rewound() {
			err = next(ctx, spec, refusing{stream, intakeOf(ctx)})
		}
		if errors.Is(err, repo.ErrRewound) {
			if spec.Procedure == api.StateServiceSyncProcedure {
				return refuse(ctx, s.databaseAway())
			}
			return connect.NewError(connect.CodeUnavailable, repo.ErrRewound.Error())
		}
		if refusal, ok := errors.AsType[*api.Refusal](err); ok {
			return refuse(ctx, refusal)
		}
		if _, ok := errors.AsType[*connect.Error](err); ok || err == nil || ctx.Err() != nil {
			return err
		}
		switch code := repo.CodeOf(err); {
		case code.Transient():
			return connect.Errorf(connect.CodeUnavailable, "the database did not do it (%s): try again", code)
		case code == repo.Rejected && s.db.Reachable() != nil:
			return connect.Errorf(connect.CodeUnavailable, "the database did not do it (%s): try again", repo.Unavailable)
		case errors.Is(err, scenes.ErrSettling):
			return connect.Errorf(connect.CodeUnavailable, "%s: try again", err)
		case code == repo.OutcomeUnknown:
			return connect.NewError(connect.CodeUnknown, "outcome unknown: the database went away while it was committing")
		}
		s.log.Error("a call failed", "procedure", spec.Procedure, "error", err)
		return connect.NewError(connect.CodeInternal, "the call failed: see the log of this nexus node")
	}
}

func refuse(ctx context.Context, refusal *api.Refusal) error {
	status, listed := statuses[refusal.Code]
	if !listed {
		status = connect.CodeFailedPrecondition
	}
	if info, ok := connect.CallInfoForServerContext(ctx); ok {
		info.ResponseHeader().Set(refusalHeader, refusal.Code.String())
	}
	wire := connect.NewError(status, refusal.Error())
	if detail, err := connectproto.NewErrorDetail(refusal); err == nil {
		wire = wire.WithDetail(detail)
	}
	return wire
}

func shuttingDown() error {
	return connect.NewError(connect.CodeUnavailable, "this node is shutting down: send it again, to another")
}

// refusing is a stream on which a message that cannot be read is refused, since resending it cannot help.
type refusing struct {
	connect.ServerStream
	intake *intake
}

func (r refusing) Receive(message any) error {
	turnedAway, err := r.intake.receive(r.ServerStream, message)
	refusal, refused := errors.AsType[*api.Refusal](err)
	wire, ok := errors.AsType[*connect.Error](err)
	switch {
	case turnedAway:
		return noRoom()
	case refused:
		return refusal
	case !ok:
		return err
	case wire.Code() == connect.CodeInvalidArgument && holdsPassword(message):
		// The parser quotes the text that it stopped at.
		return api.Refuse(api.Code_INVALID, "", "%s", strings.TrimSpace("the message is malformed or has an unknown field "+lineAndColumn.FindString(wire.Message())))
	case wire.Code() == connect.CodeInvalidArgument:
		return api.Refuse(api.Code_INVALID, "", "%.300s", wire.Message())
	case wire.Code() == connect.CodeResourceExhausted:
		return messageTooLarge()
	}
	return err
}

var lineAndColumn = regexp.MustCompile(`\(line \d+:\d+\)`)

func holdsPassword(message any) bool {
	switch message.(type) {
	case interface{ GetPassword() string }, *adminapi.AddAccountRequest:
		return true
	}
	return false
}
