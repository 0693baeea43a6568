package client

import (
	"context"
	"slices"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
)

// LookedUp describes characters.
type LookedUp struct {
	Ticket    Ticket
	Summaries []*api.Summary
}

func (e LookedUp) ticket() Ticket { return e.Ticket }

// LookUp finds characters by name or by key, online or not. The answer is [LookedUp], without those that are not found.
func (h *Host) LookUp(names []string, keys ...int64) Ticket {
	request := &api.LookUpRequest{Names: slices.Clone(names), Keys: slices.Clone(keys)}
	return query(h, api.QueryServiceClient.LookUp, request, lookedUp)
}

func lookedUp(t Ticket, found *api.Summaries) Event { return LookedUp{t, found.Summaries} }

// query makes a call of QueryService, with a request that the game cannot change.
func query[Request, Reply any](h *Host, method func(api.QueryServiceClient, context.Context, Request) (Reply, error), request Request, answered func(Ticket, Reply) Event) Ticket {
	return ask(h, func(ctx context.Context, c *connect.Client) (Reply, error) {
		if checked, ok := any(request).(interface{ Validate() *api.Refusal }); ok {
			if refusal := checked.Validate(); refusal != nil { // or one that cannot even be sent would be tried for ever
				var none Reply
				return none, refusal
			}
		}
		return method(api.NewQueryServiceClient(c), ctx, request)
	}, answered)
}
