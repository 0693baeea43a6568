package names

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
)

func FuzzAcceptedNameIsVisibleAndStaysAsItIs(f *testing.F) {
	for _, name := range []string{"Alice", "D’Arcy de la Mare", "Zoe\u0308", "ＡＢ", "山田たろう", "محمد", "A\u200db", "Pаul"} {
		f.Add(name)
	}
	rules := Rules{MinLength: 2, MaxLength: 32, Spaces: true}
	f.Fuzz(func(t *testing.T, name string) {
		clean, refusal := rules.Clean(name)
		if refusal != nil {
			return
		}
		require.False(t, strings.ContainsFunc(clean, func(r rune) bool {
			return !unicode.IsPrint(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
		}), "%+q", clean)
		again, refusal := rules.Clean(clean)
		require.NoError(t, refusal.Err(), "%+q", clean)
		require.Equal(t, clean, again)
	})
}
