package api

// The limits of the protocol. Sizes are in bytes.
const (
	MaxRequestSize   = 16 << 20 // one request
	MaxFrameSize     = 17 << 20 // one message on the wire
	MaxRoundRequests = 4096     // in one round
	MaxStagedSize    = 1 << 30  // all the staged rounds that commit together
	MaxValues        = 1 << 18  // messages, list elements and map entries in one message on the wire
	MaxNesting       = 32       // of messages, or of JSON

	MaxLabelSize      = 128     // a definition, slot, currency, zone, rank or other identifier
	MaxTextSize       = 8 << 10 // a note, message or reason
	MaxPropertiesSize = 1 << 20
	MaxBlobSize       = 64 << 10 // a body's or pet's data, or a bitset
	MaxComponentSize  = 1 << 20
	MaxKeySize        = 512 << 20 // all of one key's properties, components, pets' data and bitsets together

	MaxMessageSize = 4 << 10 // a message's data
	MaxMessageRate = 20_000  // a second, from one host through one node. Each KiB of each host's copy counts as one.
	MaxBacklog     = 50_000  // messages that wait for one host, before it is sent no more
	MaxDeliveries  = 4096    // messages in one pulse's reply
	MaxTopics      = 4096    // of one host

	MaxListedSlots  = 256    // that a listing of characters names
	MaxItems        = 10_000 // of one key
	MaxDepth        = 8      // an item that is in no container is at depth 1
	MaxCurrencies   = 256    // of one key
	MaxComponents   = 256    // of one key
	MaxIndexEntries = 1024   // of one key
	MaxNeighbours   = 100    // on each side of a rank
	MaxEntries      = 1024   // in any other map or list of a character
	MaxEntitlements = 10_000
	MaxMoves        = 256
	MaxLedgerRows   = 25_000 // of one transfer: enough to swap two full keys
	MaxGuildMembers = 10_000
	MaxRanks        = 64     // in one condition
	MaxParcels      = 1000   // that wait for one character, before other players can send no more
	MaxGrants       = 10_000 // likewise for the game's own, so that no player can block another's purchases
	MaxKeptLetters  = 1000   // empty ones, of one character
	MaxFeeRate      = 10_000 // in hundredths of a percent
	MaxPartySize    = 256
	MaxScenePulses  = 100_000
	MaxIDBlock      = 1_000_000

	MaxOrderSize        = 1 << 10 // a shop's id for an order
	MaxLedgerCursorSize = 64 << 10

	DefaultPageSize = 50 // rows, of every listing
	MaxPageSize     = 1000
)

// PulsesPerLease is how often a host pulses, so that it does not lapse for missing one.
const PulsesPerLease = 3
