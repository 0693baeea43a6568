package client

import "github.com/nexus/nexus/api"

// IndexEntries are a key's index entries by name. Deleting one from the map takes the key out of that index.
// For many entries in one index, add "#" and a suffix to its name, as in "friends#7". Those have no score.
type IndexEntries map[string]*api.IndexEntry

// SetScore sets an entry's score, and keeps its text.
func (es IndexEntries) SetScore(name string, score int64) {
	es[name] = &api.IndexEntry{Text: es[name].GetText(), Score: &score}
}

// SetText sets an entry's text, and keeps its score.
func (es IndexEntries) SetText(name, text string) {
	es[name] = &api.IndexEntry{Text: text, Score: orEmpty(es[name]).Score}
}

// PutIndexEntry writes an index entry of a key that nobody has claimed. A nil one removes it.
func PutIndexEntry(key Key, name string, entry *api.IndexEntry) Move {
	move := &api.PutIndexEntry{Key: int64(key), Name: name, Entry: entry.CloneVT()}
	return Move{wire: &api.Move{Move: &api.Move_PutIndexEntry{PutIndexEntry: move}}}
}

// DropIndex ends an index for good: its name cannot be used again. The answer is [Done].
func (h *Host) DropIndex(index string) Ticket { return h.submit(&api.DropIndexRequest{Index: index}) }

// IndexRead is a page of an index, as it was last saved.
type IndexRead struct {
	Ticket Ticket
	Rows   []*api.IndexRow
	// Next is the After of the next page, or empty on the last one.
	Next []byte
	// Total is how many keys have a score. Only [Host.GetRank] gives it.
	Total int64
}

func (e IndexRead) ticket() Ticket { return e.Ticket }

func indexRead(t Ticket, page *api.IndexPage) Event {
	return IndexRead{t, page.Rows, page.Next, page.Total}
}

// FindKeys lists the keys that have an entry with some text. The answer is [IndexRead].
func (h *Host) FindKeys(request *api.FindKeysRequest) Ticket {
	return query(h, api.QueryServiceClient.FindKeys, orEmpty(request.CloneVT()), indexRead)
}

// ListRanking lists keys by score, with ties in order of arrival. The answer is [IndexRead].
func (h *Host) ListRanking(request *api.ListRankingRequest) Ticket {
	return query(h, api.QueryServiceClient.ListRanking, orEmpty(request.CloneVT()), indexRead)
}

// GetRank asks for a key's rank, between its neighbours. The answer is [IndexRead], with no rows if the key has no score.
func (h *Host) GetRank(request *api.GetRankRequest) Ticket {
	return query(h, api.QueryServiceClient.GetRank, orEmpty(request.CloneVT()), indexRead)
}

// RankAmong ranks some keys among themselves, such as a player's friends. The answer is [IndexRead].
func (h *Host) RankAmong(request *api.RankAmongRequest) Ticket {
	return query(h, api.QueryServiceClient.RankAmong, orEmpty(request.CloneVT()), indexRead)
}
