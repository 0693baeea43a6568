// Package client keeps a game server's state in nexus without ever making its loop wait.
//
// A [Host] claims keys. The game changes a [Claim] through plain fields, and the host finds what
// changed and saves it. Items and money pass between keys only by [Host.Transfer]. Every request
// returns a [Ticket] at once, and its answer comes as an [Event] from [Host.Poll].
//
// Only [Connect] and [Host.Close] block. A host and all that it hands out belong to one goroutine,
// the game loop.
package client
