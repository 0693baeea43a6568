package writebehind

// Key is what work is ordered by.
type Key = int64

// Kind says how the queue may treat a set.
type Kind int

const (
	// Save names one key, and may merge with the save before it.
	Save Kind = iota
	// Change never merges and is never abandoned.
	Change
	// Transfer never merges, and is abandoned if it names a stuck key.
	Transfer
	// Load runs on a load worker, and may be cancelled.
	Load
)

// Set is one piece of work, and where to send its answer.
type Set[W, A any] struct {
	Kind Kind
	// Keys are distinct. A set with none is ordered with nothing.
	Keys []Key
	// Host is whose cap the set counts against.
	Host int64
	// Bytes is the memory that Work holds.
	Bytes int
	Work  W
	// Done is called exactly once, from a worker, with no lock held. It must not
	// block. It is not called for a cancelled load, nor for work that is left when
	// Drain gives up.
	Done func(A)
}

// Ticket names a submitted load. The zero Ticket names nothing.
type Ticket struct{ id int64 }
