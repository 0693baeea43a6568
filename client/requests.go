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

// CreateCharacter makes a character with a starting state, which may be nil. The answer is [Created].
func (h *Host) CreateCharacter(account int64, name string, start *api.Data) Ticket {
	return h.CreateCharacterFrom("", account, name, start)
}

// CreateCharacterFrom is CreateCharacter with a template from the content, which gives whatever start leaves out.
func (h *Host) CreateCharacterFrom(template string, account int64, name string, start *api.Data) Ticket {
	return h.submit(&api.CreateCharacterRequest{Account: account, Name: name, Data: start.CloneVT(), Template: template})
}

// ListCharacters asks for what a selection screen needs. The answer is [Listed].
func (h *Host) ListCharacters(account int64) Ticket {
	return h.submit(&api.ListCharactersRequest{Account: account})
}

// ListCharactersWith is ListCharacters with worn items and chosen components.
func (h *Host) ListCharactersWith(request *api.ListCharactersRequest) Ticket {
	return h.submit(orEmpty(request.CloneVT()))
}

// RenameCharacter changes a character's name. The answer is [Done].
func (h *Host) RenameCharacter(character int64, name string) Ticket {
	return h.submit(&api.RenameCharacterRequest{Character: character, Name: name})
}

// DeleteCharacter deletes a character and frees its name. The answer is [Done].
func (h *Host) DeleteCharacter(character int64) Ticket {
	return h.submit(&api.DeleteCharacterRequest{Character: character})
}

// Load reads any key without claiming it, such as an account for its wallet. The answer is [Loaded].
func (h *Host) Load(key int64) Ticket {
	return h.submit(&api.LoadRequest{Key: key})
}

// CreateGuild makes a guild whose one member has the given rank. The answer is [Created].
func (h *Host) CreateGuild(name string, founder int64, rank string) Ticket {
	return h.submit(&api.CreateGuildRequest{Name: name, Founder: founder, Rank: rank})
}

// JoinGuild adds a member. The answer is [Done].
func (h *Host) JoinGuild(guild, character int64, rank string) Ticket {
	return h.submit(&api.JoinGuildRequest{Guild: guild, Character: character, Rank: rank})
}

// SetRank changes a member's rank. The answer is [Done].
func (h *Host) SetRank(guild, character int64, rank string) Ticket {
	return h.submit(&api.SetRankRequest{Guild: guild, Character: character, Rank: rank})
}

// LeaveGuild removes a member other than the last. The answer is [Done].
func (h *Host) LeaveGuild(guild, character int64) Ticket {
	return h.submit(&api.LeaveGuildRequest{Guild: guild, Character: character})
}

// DisbandGuild ends a guild. The heir gets its plots, and its bank in a parcel. The answer is [Done].
func (h *Host) DisbandGuild(guild, heir int64) Ticket {
	return h.submit(&api.DisbandGuildRequest{Guild: guild, Heir: heir})
}

// CreatePlot makes a plot for a character or a guild. The answer is [Created].
func (h *Host) CreatePlot(address string, owner int64) Ticket {
	return h.submit(&api.CreatePlotRequest{Address: address, Owner: owner})
}

// GivePlot hands a plot over with all that stands on it. The answer is [Done].
func (h *Host) GivePlot(plot, from, to int64) Ticket {
	return h.submit(&api.GivePlotRequest{Plot: plot, From: from, To: to})
}

// DeletePlot ends a plot, and sends what stood on it to its owner. The answer is [Done].
func (h *Host) DeletePlot(plot int64) Ticket {
	return h.submit(&api.DeletePlotRequest{Plot: plot})
}

// ListPlots finds plots by owner or by address. The answer is [Listed].
func (h *Host) ListPlots(query *api.ListPlotsRequest) Ticket {
	return h.submit(orEmpty(query.CloneVT()))
}

// Purchase spends an account's currency on a parcel for one of its characters, exactly once, whether
// or not accounts have a database of their own. The answer is [Created], with the parcel to [Collect].
// It is in no order with other requests, so wait for the answer to a transfer that is to fund it.
//
// Leave the operation empty. To finish a purchase after its own crash, a game gives it an order, as in [Host.TransferOnce].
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
	return askInSteps(h, h.network.shopSlots, func() (*api.Answer, error) { return retry(h.network, attempt) },
		func(ticket Ticket, answer *api.Answer) Event { return Created{ticket, answer.Key} })
}
