package restore

import (
	"math"
	"math/big"

	"github.com/nexus/nexus/models/realm"
)

// A tally sums amounts, which together can pass what an int64 holds.
type tally[K comparable] map[K]*big.Int

func (t tally[K]) add(key K, amount int64) {
	if t[key] == nil {
		t[key] = new(big.Int)
	}
	t[key].Add(t[key], big.NewInt(amount))
}

// get returns a sum, or the nearest that can be negated.
func (t tally[K]) get(key K) int64 {
	switch sum := t[key]; {
	case sum == nil:
		return 0
	case sum.BitLen() < 64:
		return sum.Int64()
	default:
		return int64(sum.Sign()) * math.MaxInt64
	}
}

// upTo returns as much of an amount as a sum covers.
func (t tally[K]) upTo(key K, amount int64) int64 { return max(0, min(amount, t.get(key))) }

// flow is what a move adds to what the character should have. A burn destroys, so it takes nothing
// from that, and what a restore minted was no gift, so it adds nothing.
func (f Facts) flow(move realm.LedgerEntry) int64 {
	switch {
	case move.SourceID == move.TargetID || move.TargetID == 0 || move.ByRestore:
		return 0
	case move.TargetID == f.Character:
		return move.Amount
	}
	return -move.Amount
}

// undoable is what a move adds to the mints that this restore takes back.
func (f Facts) undoable(move realm.LedgerEntry) int64 {
	switch {
	case move.ByRestore && move.TargetID == 0:
		return -move.Amount
	case move.ByRestore && move.Operation == f.Undoes:
		return move.Amount
	}
	return 0
}
