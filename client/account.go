package client

import (
	"context"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
)

// CreateAccount registers an account, which takes a key with the signon scope. The answer is
// [Created]. It leaves no receipt: if a node fails just then, the retry may find the name taken.
func (h *Host) CreateAccount(account *api.CreateAccountRequest) Ticket {
	request := orEmpty(account.CloneVT())
	return ask(h, func(ctx context.Context, c *connect.Client) (*api.Account, error) {
		return api.NewAccountServiceClient(c).CreateAccount(ctx, request)
	}, func(ticket Ticket, account *api.Account) Event { return Created{ticket, account.Id} })
}
