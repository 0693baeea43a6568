package backup

import (
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"os"
)

// A backup is an archive in pg_dump's custom format, and then a seal: a mark and the archive's SHA-256.
// The format's own checks leave out its table of contents. pg_restore never reads as far as the seal.
const (
	realmMark    = "\nnexus backup sha256\n"
	accountsMark = "\nnexus shared sha256\n" // of the same length
	sealSize     = int64(len(realmMark) + sha256.Size)
)

func seal(sum hash.Hash, accounts bool) []byte {
	if accounts {
		return sum.Sum([]byte(accountsMark))
	}
	return sum.Sum([]byte(realmMark))
}

// checkSeal returns the size of the archive in a backup that is whole, and of the right database.
// A realm's may become an accounts database, but an accounts database would pass for an empty realm.
func checkSeal(file *os.File, accounts bool) (int64, error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	size, sum := max(0, info.Size()-sealSize), sha256.New()
	if _, err := io.CopyN(sum, file, size); err != nil {
		return 0, err
	}
	found, err := io.ReadAll(io.LimitReader(file, sealSize))
	if err != nil {
		return 0, err
	}
	switch string(found) {
	case string(seal(sum, false)), string(seal(sum, accounts)):
		return size, nil
	case string(seal(sum, true)):
		return 0, errors.New("it is a backup of a shared accounts database: add --accounts, or name a realm's backup")
	}
	return 0, errors.New("the file is damaged or cut short, or `nexus backup` did not make it")
}
