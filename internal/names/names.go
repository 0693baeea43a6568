// Package names decides which character and guild names are acceptable.
//
// The database's collation makes names unique in any case. It cannot tell a Latin "a" from the
// Cyrillic one that looks the same, so names that mix scripts or hide characters are refused here.
package names

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/secure/precis"

	"github.com/nexus/nexus/api"
)

// Rules are the configurable part. Lengths are in Unicode code points.
type Rules struct {
	MinLength, MaxLength int
	Spaces               bool
}

const (
	punctuation = "'-._·・"
	// maxMarks is more than any script stacks on one letter.
	maxMarks = 4
)

// mixtures are the scripts that are written together: Japanese, Korean and Chinese, with Latin.
var mixtures = [][]string{
	{"Latin", "Han", "Hiragana", "Katakana"},
	{"Latin", "Han", "Hangul"},
	{"Latin", "Han", "Bopomofo"},
}

// Clean returns the form in which a name is stored, or a refusal of the field "name".
func (r Rules) Clean(name string) (string, *api.Refusal) {
	refuse := func(format string, args ...any) (string, *api.Refusal) {
		return "", api.Refuse(api.Code_INVALID, "name", format, args...)
	}
	if refusal := api.CheckText("name", name, api.MaxTextSize); refusal != nil {
		return "", refusal
	}
	// Phones and word processors curl the apostrophe.
	words := strings.Split(strings.ReplaceAll(name, "’", "'"), " ")
	if len(words) > 1 && !r.Spaces {
		return refuse("must not hold spaces")
	}
	for i, word := range words {
		if word == "" && name != "" {
			return refuse("must not start or end with a space, or hold two in a row")
		}
		var err error
		if words[i], err = precis.UsernameCasePreserved.String(word); word != "" && (err != nil || !plain(words[i])) {
			return refuse("may hold only visible letters, digits and the marks %s", punctuation)
		}
	}
	name = strings.Join(words, " ")
	switch length := utf8.RuneCountInString(name); {
	case length < r.MinLength || length > r.MaxLength:
		return refuse("must be %d to %d characters long", r.MinLength, r.MaxLength)
	case !strings.ContainsFunc(name, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		return refuse("must hold a letter or a digit")
	}
	if refusal := CheckScripts("name", name); refusal != nil {
		return "", refusal
	}
	return name, nil
}

// Stored returns the form to look a name up by, or false if no rules allow it. It ignores the configured rules,
// which may have changed since the name was given.
func Stored(name string) (string, bool) {
	name, refusal := Rules{MaxLength: api.MaxTextSize, Spaces: true}.Clean(name)
	return name, refusal == nil
}

// CheckScripts refuses a name that mixes scripts, which is how one is made to pass for another.
func CheckScripts(field, name string) *api.Refusal {
	if used := scripts(name); !writtenTogether(used) {
		return api.Refuse(api.Code_INVALID, field, "must not mix scripts (%s)", strings.Join(used, " and "))
	}
	return nil
}

func plain(word string) bool {
	marks := maxMarks // so that a word cannot start with one
	for _, r := range word {
		switch {
		case unicode.IsMark(r):
			if marks++; marks > maxMarks {
				return false
			}
		case unicode.IsLetter(r), unicode.IsDigit(r), strings.ContainsRune(punctuation, r):
			marks = 0
		default:
			return false
		}
	}
	return true
}

func scripts(name string) []string {
	used := map[string]bool{}
	for _, r := range name {
		if unicode.In(r, unicode.Common, unicode.Inherited) {
			continue
		}
		if unicode.Is(unicode.Latin, r) {
			used["Latin"] = true
			continue
		}
		for script, table := range unicode.Scripts {
			if unicode.Is(table, r) {
				used[script] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(used))
}

func writtenTogether(used []string) bool {
	return len(used) <= 1 || slices.ContainsFunc(mixtures, func(mixture []string) bool {
		return !slices.ContainsFunc(used, func(script string) bool { return !slices.Contains(mixture, script) })
	})
}
