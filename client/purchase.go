package client

import (
	"context"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
)

// Purchase spends an account's currency on a parcel for one of its characters, exactly once, whether
// or not accounts have a database of their own. The answer is [Created], with the parcel to [Collect].
// It is in no order with other requests, so wait for the answer to a transfer that is to fund it.
//
// Leave the operation empty, unless the game has stored one to finish a purchase after its own crash.
func (h *Host) Purchase(purchase *api.PurchaseRequest) Ticket {
	request := orEmpty(purchase.CloneVT())
	if request.Operation == "" {
		request.Operation = newOperationID()
	}
	attempt := func(ctx context.Context, c *connect.Client) (*api.Answer, error) {
		if refusal := request.Validate(); refusal != nil { // or one that cannot even be sent would be tried for ever
			return nil, refusal
		}
		return api.NewStateServiceClient(c).Purchase(ctx, request)
	}
	return askInSteps(h, h.shopSlots, func() (*api.Answer, error) { return call(h.alive, h.nodes, attempt, always) },
		func(ticket Ticket, answer *api.Answer) Event { return Created{ticket, answer.Key} })
}
