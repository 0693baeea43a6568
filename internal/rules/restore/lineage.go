package restore

import (
	"cmp"
	"math"
	"slices"

	"github.com/nexus/nexus/models/realm"
)

// given is the origin of what another key or the game has handed to the character.
const given = 0

// A share is the part of a stack that came from one origin: a stack of the point, or given.
type share struct {
	origin, count int64
	wentTo        int64 // if it has left
}

// A lineage follows the point's stacks through the ledger. It does not see what saves destroy,
// so a stack's shares may come to more than its count.
type lineage struct {
	home, away map[int64][]share // by stack
	departed   map[int64]bool    // stacks that left whole, and so took their ids along
	// untraced is what left with no share to explain it, by definition.
	untraced map[string][]realm.LedgerEntry
}

func follow(f Facts) lineage {
	l := lineage{map[int64][]share{}, map[int64][]share{}, map[int64]bool{}, map[string][]realm.LedgerEntry{}}
	for _, item := range f.Then.Items {
		l.home[item.Id] = []share{{origin: item.Id, count: item.Count}}
	}
	for _, move := range f.Moves {
		if move.ItemID == 0 || move.TargetID == 0 {
			continue
		}
		into, leaves := stackOf(move), move.TargetID != f.Character
		if move.Kind == realm.LedgerItem {
			l.departed[into] = leaves
		}
		switch {
		case move.ByRestore:
			l.home[into] = addShare(l.home[into], share{origin: move.ItemID, count: move.Amount})
		case leaves:
			if move.Amount = moveShares(l.home, l.away, move, move.TargetID); move.Amount > 0 {
				l.untraced[move.Asset] = append(l.untraced[move.Asset], move)
			}
		case move.SourceID == f.Character:
			moveShares(l.home, l.home, move, 0)
		default:
			rest := moveShares(l.away, l.home, move, 0)
			l.home[into] = addShare(l.home[into], share{origin: given, count: rest})
		}
	}
	return l
}

// moveShares moves shares along with a move, and returns how much of it they do not explain.
// The point's own go first, which errs towards giving back too little.
func moveShares(from, to map[int64][]share, move realm.LedgerEntry, wentTo int64) (rest int64) {
	source, rest := from[move.ItemID], move.Amount
	var moved []share
	for len(source) > 0 && rest > 0 {
		count := min(rest, source[0].count)
		moved = append(moved, share{source[0].origin, count, wentTo})
		if rest, source[0].count = rest-count, source[0].count-count; source[0].count == 0 {
			source = source[1:]
		}
	}
	from[move.ItemID] = source
	into := stackOf(move)
	for _, s := range moved {
		to[into] = addShare(to[into], s)
	}
	return rest
}

// addShare adds a share to a stack's, which are in falling order of origin.
func addShare(shares []share, s share) []share {
	i, found := slices.BinarySearchFunc(shares, s, func(a, b share) int {
		return cmp.Or(cmp.Compare(b.origin, a.origin), cmp.Compare(a.wentTo, b.wentTo))
	})
	switch {
	case found:
		shares[i].count += min(s.count, math.MaxInt64-shares[i].count)
	case s.count > 0:
		shares = slices.Insert(shares, i, s)
	}
	return shares
}

// stackOf returns the stack that a move's goods end in.
func stackOf(move realm.LedgerEntry) int64 { return cmp.Or(move.IntoID, move.ItemID) }
