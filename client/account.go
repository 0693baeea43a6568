package client

import (
	"context"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
)

// CreateAccount registers an account, which takes a key with the signon scope. The answer is
// [Created].
func (h *Host) CreateAccount(account *api.CreateAccountRequest) Ticket {
	request := orEmpty(account.CloneVT())
	request.Operation = newOperationID()
	return ask(h, func(ctx context.Context, c *connect.Client) (*api.Account, error) {
		return api.NewAccountServiceClient(c).CreateAccount(ctx, request)
	}, func(ticket Ticket, account *api.Account) Event { return Created{ticket, account.Id} })
}
