// Package client keeps a game server's state in nexus without ever making its loop wait.
//
// A [Host] claims keys. The game changes a [Claim] through plain fields, and the host finds what
// changed and saves it. Every request returns a [Ticket] at once, and its answer comes as an [Event]
// from [Host.Poll], which is also when work is sent: as one round, with one in flight at a time.
//
// All claims' goods are saved as they were at one Poll. So what the game hands from one claim to
// another between two Polls is stored whole or not at all. [Host.Transfer] goes further: it keeps
// an item's id, writes the ledger, and reaches keys that this host does not hold.
//
// Only [Connect] and [Host.Close] block. A host and all that it hands out belong to one goroutine,
// the game loop.
package client
