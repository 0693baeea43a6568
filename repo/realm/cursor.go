package realm

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// A position is what a cursor says, once its signature has been checked.
type position struct {
	Count, Nonce int64
	StagedBytes  int64 // of the saves that wait for the next round that is not staged
}

const signatureSize = 16

// sign makes a cursor. The signature is why a cursor that the database does not know proves that it has gone back in time.
func (s *Store) sign(host int64, at position) []byte {
	cursor, _ := binary.Append(nil, binary.BigEndian, at) // It fails only for a type with no fixed size.
	mac := hmac.New(sha256.New, s.signingKey)
	mac.Write(binary.BigEndian.AppendUint64(nil, uint64(host)))
	mac.Write(cursor)
	return append(cursor, mac.Sum(nil)[:signatureSize]...)
}

func (s *Store) readCursor(host int64, cursor []byte) (at position, _ *api.Refusal) {
	if _, err := binary.Decode(cursor, binary.BigEndian, &at); err != nil || !hmac.Equal(cursor, s.sign(host, at)) {
		return at, api.Refuse(api.Code_INVALID, "cursor", "is not one that this realm gave to host %d: register with `rounds`, and send the cursor of the last reply", host)
	}
	return at, nil
}

// StartRounds makes a new host one that uses rounds, and returns its first cursor.
func (s *Store) StartRounds(ctx context.Context, host int64) ([]byte, error) {
	first := &realm.Cursor{HostID: host, Nonce: rand.Int64()}
	return s.sign(host, position{Nonce: first.Nonce}), s.db.Urgent().Transact(ctx, func(tx repo.Tx) error {
		if err := tx.Model(&realm.Host{ID: host}).Update("uses_rounds", true).Error; err != nil {
			return err
		}
		return tx.Create(first).Error
	})
}

// A cursorAge says where a host's cursor stands beside the stored one.
type cursorAge int

const (
	current   cursorAge = iota
	previous            // its round has committed
	older               // a later round has committed too
	neverSeen           // the database has lost the round that gave it
)

func ageOf(at position, stored *realm.Cursor) cursorAge {
	switch behind := stored.Count - at.Count; {
	case behind == 0 && at.Nonce == stored.Nonce:
		return current
	case behind == 1 && at.Nonce == stored.PreviousNonce:
		return previous
	case behind > 1:
		return older
	}
	return neverSeen
}
