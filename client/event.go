package client

import (
	"time"

	"github.com/nexus/nexus/api"
)

// An Event is an answer or a piece of news. Every request that is not cancelled gets exactly one
// event with its ticket: Refused, or the one that its method names.
type Event interface{ ticket() Ticket }

// TicketOf returns the ticket that an event answers, or the zero Ticket for news.
func TicketOf(event Event) Ticket { return event.ticket() }

type (
	// Claimed hands the game a key's live state.
	Claimed struct {
		Ticket Ticket
		Claim  *Claim
	}
	// Saved says that a save is durable. An autosave has the zero Ticket.
	Saved struct {
		Ticket Ticket
		Claim  *Claim
		// Took is the time from asking until the answer was polled.
		Took time.Duration
	}
	// Released says that a logout or a handoff is durable, and the claim is over.
	Released struct {
		Ticket Ticket
		Claim  *Claim
	}
	// Transferred says that a transfer is durable. The claims already show it.
	Transferred struct {
		Ticket Ticket
		// Effects say what changed on each claim, such as which items arrived.
		Effects []*api.Effect
		// Undelivered are the places, from 0, of the moves whose messages reached no host.
		Undelivered []int32
	}
	// Loaded is a key as it is stored. Changing it changes nothing in nexus.
	Loaded struct {
		Ticket   Ticket
		Snapshot *api.Snapshot
	}
	// Listed is one page of a listing.
	Listed struct {
		Ticket Ticket
		List   []*api.Snapshot
	}
	// Created names a new account, character, guild or plot.
	Created struct {
		Ticket Ticket
		Key    int64
	}
	// Done says that a request with nothing to report is durable.
	Done struct {
		Ticket Ticket
	}
	// Refused says that a request changed nothing, unless its code is EXPIRED: nexus has then been
	// recovered or has forgotten the host, and cannot tell. What was unsaved stays so, and what a transfer set aside is back.
	Refused struct {
		Ticket  Ticket
		Refusal *api.Refusal
		// Claim is set for a save or a logout.
		Claim *Claim
	}
	// Lost says that a claim is over, and that its unsaved changes are gone. Stop playing it.
	Lost struct {
		Claim  *Claim
		Reason *api.Refusal
	}
	// Unsaved reports a bug in the game: it changed a claim after its last save was taken, added to an item that
	// was gone, or changed a component that a transfer was putting. That change is not stored. It is also logged as an error.
	Unsaved struct {
		Claim *Claim
		// Item is set if the change was to an item that had been destroyed or given away.
		Item *Item
		// Changes holds what a claim would have had to save.
		Changes *api.Data
	}
	// Kicked asks the game to log a character out.
	Kicked struct {
		Claim  *Claim
		Reason string
	}
	// ParcelWaiting says that a character has something to collect.
	ParcelWaiting struct {
		Claim *Claim
		// Parcel is 0 for those that came before the claim.
		Parcel int64
	}
	// Registered says that nexus ended the host, which now has a new id and may claim again.
	Registered struct {
		Host int64
	}
	// Unreachable says that pulses fail. Work is kept, and sent when they succeed again, which
	// they never will if Err is [ErrKeyRejected].
	Unreachable struct {
		Err error
	}
	// Reachable follows Unreachable when a pulse succeeds.
	Reachable struct{}
)

func (e Claimed) ticket() Ticket     { return e.Ticket }
func (e Saved) ticket() Ticket       { return e.Ticket }
func (e Released) ticket() Ticket    { return e.Ticket }
func (e Transferred) ticket() Ticket { return e.Ticket }
func (e Loaded) ticket() Ticket      { return e.Ticket }
func (e Listed) ticket() Ticket      { return e.Ticket }
func (e Created) ticket() Ticket     { return e.Ticket }
func (e Done) ticket() Ticket        { return e.Ticket }
func (e Refused) ticket() Ticket     { return e.Ticket }

func (e Lost) about() *Claim          { return e.Claim }
func (e Kicked) about() *Claim        { return e.Claim }
func (e ParcelWaiting) about() *Claim { return e.Claim }

func (Unsaved) ticket() Ticket       { return Ticket{} }
func (Lost) ticket() Ticket          { return Ticket{} }
func (Kicked) ticket() Ticket        { return Ticket{} }
func (ParcelWaiting) ticket() Ticket { return Ticket{} }
func (Registered) ticket() Ticket    { return Ticket{} }
func (Unreachable) ticket() Ticket   { return Ticket{} }
func (Reachable) ticket() Ticket     { return Ticket{} }
