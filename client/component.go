package client

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/nexus/nexus/api"
)

// Components are a key's blobs by name. Deleting one from a claim's deletes it from the key.
//
// One that is set remembers what it replaced, so that [PutComponent] stores it only over the same, or over none.
type Components map[string]*api.Component

// Bytes returns a copy of a component's exact bytes, JSON or not, and the game's format version for them.
func (cs Components) Bytes(name string) (data []byte, version uint32, ok bool) {
	component, ok := cs[name]
	return append([]byte(component.GetJson()), component.GetData()...), component.GetVersion(), ok
}

// SetBytes keeps a copy of data, byte for byte.
func (cs Components) SetBytes(name string, version uint32, data []byte) {
	cs.replace(name, &api.Component{Version: version, Data: slices.Clone(data)})
}

func (cs Components) replace(name string, component *api.Component) {
	component.Revision = api.Absent
	if old, ok := cs[name]; ok {
		component.Revision = old.GetRevision()
	}
	cs[name] = component
}

// A Component describes one of the game's JSON components. Declare it once, and use it on a claim's
// components or a snapshot's.
type Component[T any] struct {
	Name string
	// Version is the game's format version, stored beside each value.
	Version uint32
	// Upgrade reads a value that an older version stored, as JSON or as bytes. Without it, such a value is an error.
	Upgrade func(version uint32, stored []byte) (T, error)
}

// Get returns the value, or the zero value if there is none. A value from a newer version is an
// error, so that an old game server cannot quietly drop the fields that it does not know.
func (c Component[T]) Get(from Components) (value T, err error) {
	switch stored, version, ok := from.Bytes(c.Name); {
	case !ok:
	case version == c.Version:
		err = json.Unmarshal(stored, &value)
	case version < c.Version && c.Upgrade != nil:
		value, err = c.Upgrade(version, stored)
	default:
		err = fmt.Errorf("it has version %d, and this program reads version %d", version, c.Version)
	}
	if err != nil {
		return value, fmt.Errorf("read the component %q: %w", c.Name, err)
	}
	return value, nil
}

// Set replaces the value.
func (c Component[T]) Set(in Components, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("write the component %q: %w", c.Name, err)
	}
	in.replace(c.Name, &api.Component{Version: c.Version, Json: string(text)})
	return nil
}

// Put returns a move that stores the value, unless the component is no longer as it is in read: the party's
// components, from a claim or a load. It leaves those unchanged.
func (c Component[T]) Put(to Party, read Components, value T) (Move, error) {
	next := Components{}
	if err := c.Set(next, value); err != nil {
		return Move{}, err
	}
	next[c.Name].Revision = 0
	move := PutComponent(to, c.Name, next[c.Name])
	move.wire.GetPutComponent().Revision = read.revision(c.Name)
	return move, nil
}

// Update reads the value, lets change edit it, and sets it.
func (c Component[T]) Update(in Components, change func(*T)) error {
	value, err := c.Get(in)
	if err != nil {
		return err
	}
	change(&value)
	return c.Set(in, value)
}
