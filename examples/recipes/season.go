package recipes

import (
	"fmt"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// A Season of the arena has an index of its own, so everyone starts the next one with nothing.
type Season int

func (s Season) index() string { return fmt.Sprint("arena:", int(s)) }

// Award adds to the points of a character or a guild. They count from its next save.
func (s Season) Award(winner *client.Claim, points int64) {
	winner.IndexEntries.SetScore(s.index(), winner.IndexEntries[s.index()].GetScore()+points)
}

// Top lists the ten best.
func (s Season) Top(host *client.Host) client.Ticket {
	return host.ListRanking(&api.ListRankingRequest{Index: s.index(), Limit: 10})
}

// Standing gives a key's rank, with the two above and the two below.
func (s Season) Standing(host *client.Host, key int64) client.Ticket {
	return host.GetRank(&api.GetRankRequest{Index: s.index(), Key: key, Neighbours: 2})
}

// Forget drops a season whose prizes have been sent.
func (s Season) Forget(host *client.Host) client.Ticket { return host.DropIndex(s.index()) }
