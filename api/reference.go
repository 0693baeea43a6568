package api

import (
	"strconv"
	"strings"
)

// No login or name has a colon.
const referencePrefix = "id:"

// Reference names an account, character or guild by its key, where a command takes a login or a name.
func Reference(key int64) string { return referencePrefix + strconv.FormatInt(key, 10) }

// ParseReference returns the key that a Reference names, or false for any other text.
func ParseReference(text string) (key int64, ok bool) {
	digits, marked := strings.CutPrefix(text, referencePrefix)
	key, err := strconv.ParseInt(digits, 10, 64)
	return key, marked && err == nil
}
