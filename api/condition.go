package api

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"slices"
)

// Absent is the revision of a component that does not exist.
const Absent = -1

// RevisionOf returns a component's revision, which is positive, or Absent for nil. It is a hash of the version and
// the content, so nothing stores it, and no deletion or restore can give it to another value.
func RevisionOf(c *Component) int64 {
	if c == nil {
		return Absent
	}
	hash := sha256.New()
	hash.Write(binary.BigEndian.AppendUint32(nil, c.Version))
	hash.Write(binary.BigEndian.AppendUint32(nil, uint32(len(c.Json))))
	_, _ = io.WriteString(hash, c.Json) // a hash has no way to fail
	hash.Write(c.Data)
	return max(int64(binary.BigEndian.Uint64(hash.Sum(nil))>>1), 1)
}

// Condition returns the revision that the stored component must have, or 0 if any will do.
func (m *PutComponent) Condition() int64 { return cmp.Or(m.Revision, m.Component.GetRevision()) }

// AddComponentsTo completes the effects of a transfer that is done, with what its moves put and removed.
func (t *TransferRequest) AddComponentsTo(effects []*Effect) {
	for _, move := range t.GetMoves() {
		put := move.GetPutComponent()
		if put == nil {
			continue
		}
		if i := slices.IndexFunc(effects, func(e *Effect) bool { return e.Key == put.Key }); i >= 0 {
			effects[i].add(put)
		}
	}
}

func (e *Effect) add(put *PutComponent) {
	e.RemovedComponents = slices.DeleteFunc(e.RemovedComponents, func(name string) bool { return name == put.Name })
	if c := put.Component; c != nil {
		makeIfNil(&e.Components)
		e.Components[put.Name] = &Component{Version: c.Version, Json: c.Json, Data: c.Data}
	} else {
		delete(e.Components, put.Name)
		e.RemovedComponents = append(e.RemovedComponents, put.Name)
	}
}

func (m *RequireComponent) appendKeys(keys []int64) []int64 { return append(keys, m.GetKey()) }

func (m *RequireComponent) validate() *Refusal {
	revision := optionalRevision(m.Revision)
	if m.Revision == 0 {
		revision = missing("revision")
	}
	return cmp.Or(id("key", m.Key), CheckLabel("name", m.Name), revision)
}

func (m *RequireMember) appendKeys(keys []int64) []int64 {
	return append(keys, m.GetGuild(), m.GetCharacter())
}

func (m *RequireMember) validate() *Refusal {
	return cmp.Or(id("guild", m.Guild), id("character", m.Character),
		list("ranks", m.Ranks, MaxRanks, func(rank string) *Refusal { return optionalLabel("", rank) }))
}

func optionalRevision(revision int64) *Refusal {
	if revision < Absent {
		return Refuse(Code_INVALID, "revision", "must be one that a load gave, or %d for none", Absent)
	}
	return nil
}
