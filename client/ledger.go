package client

import "github.com/nexus/nexus/api"

// LedgerRead is a page of the ledger's feed.
type LedgerRead struct {
	Ticket Ticket
	Page   *api.LedgerEntries
}

func (e LedgerRead) ticket() Ticket { return e.Ticket }

// ReadLedger asks for the ledger's entries that follow a cursor. The answer is [LedgerRead], whose page has the next cursor.
func (h *Host) ReadLedger(request *api.ReadLedgerRequest) Ticket {
	return query(h, api.QueryServiceClient.ReadLedger, orEmpty(request.CloneVT()), func(t Ticket, page *api.LedgerEntries) Event { return LedgerRead{t, page} })
}
