package api

import (
	"cmp"
	"fmt"
	"strings"
)

// IndexSuffix parts an index's name from the rest of an entry's, as in "friends#7", so that a key can have many entries in one index.
const IndexSuffix = "#"

func (e *IndexEntry) validate() *Refusal { return optionalLabel("text", e.GetText()) }

// fitsName refuses an entry that no query could find under this name.
func (e *IndexEntry) fitsName(field, name string) *Refusal {
	switch at := strings.Index(name, IndexSuffix); {
	case at == 0:
		return Refuse(Code_INVALID, field, "needs the name of an index before %s", IndexSuffix)
	case at > 0 && e != nil && e.Score != nil:
		return Refuse(Code_INVALID, field, "has %s in its name, so it cannot have a score: a key is in a ranking once", IndexSuffix)
	}
	return nil
}

func indexEntryNames(all map[string]*IndexEntry) *Refusal {
	for name, entry := range all {
		if refusal := entry.fitsName("", name); refusal != nil {
			return refusal.In(fmt.Sprintf("index_entries[%.*q]", MaxLabelSize, name))
		}
	}
	return nil
}

func indexName(name string) *Refusal {
	if strings.Contains(name, IndexSuffix) {
		return Refuse(Code_INVALID, "index", "must end before the %s of an entry's name", IndexSuffix)
	}
	return CheckLabel("index", name)
}

func (m *PutIndexEntry) appendKeys(keys []int64) []int64 { return append(keys, m.GetKey()) }

func (m *PutIndexEntry) validate() *Refusal {
	return cmp.Or(id("key", m.Key), CheckLabel("name", m.Name), m.Entry.fitsName("name", m.Name), m.Entry.validate().In("entry"))
}

func (r *DropIndexRequest) appendKeys(keys []int64) []int64 { return keys }

func (r *DropIndexRequest) validate() *Refusal { return indexName(r.Index) }

// Validate checks all but the cursor.
func (r *FindKeysRequest) Validate() *Refusal {
	return cmp.Or(indexName(r.Index), CheckLabel("text", r.Text), pageSize(r.Limit))
}

// Validate checks all but the cursor.
func (r *ListRankingRequest) Validate() *Refusal {
	return cmp.Or(indexName(r.Index), pageSize(r.Limit))
}

// Validate refuses a bad value.
func (r *GetRankRequest) Validate() *Refusal {
	if r.Neighbours > MaxNeighbours {
		return tooLarge("neighbours", MaxNeighbours, "entries")
	}
	return cmp.Or(indexName(r.Index), id("key", r.Key), natural("neighbours", int64(r.Neighbours)))
}

// Validate refuses a bad value.
func (r *RankAmongRequest) Validate() *Refusal {
	return cmp.Or(indexName(r.Index), list("keys", r.Keys, MaxGuildMembers, func(key int64) *Refusal { return id("", key) }))
}
