package names

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var rules = Rules{MinLength: 2, MaxLength: 32, Spaces: true}

func TestNamesInAnyScriptAreWelcome(t *testing.T) {
	for _, name := range []string{
		"Alice", "D'Artagnan", "Mary-Jane 2", "Łukasz", "Nguyễn Văn", "Иван Грозный", "Οδυσσεύς", "محمد", "דוד", "अर्जुन", "สมชาย",
		"李白", "ルーク", "山田たろうX", "홍길동", "ジャン・ピエール", "محمد 2",
	} {
		cleaned, refusal := rules.Clean(name)
		assert.NoError(t, refusal.Err(), name)
		assert.Equal(t, name, cleaned)
	}
}

func TestNameIsStoredInOneForm(t *testing.T) {
	for name, want := range map[string]string{"E\u0301owyn": "Éowyn", "Ａｌｉｃｅ": "Alice", "D’Art": "D'Art"} {
		cleaned, _ := rules.Clean(name)
		assert.Equal(t, want, cleaned)
	}
}

func TestInvisibleAndLookAlikeNamesAreRefused(t *testing.T) {
	for _, name := range []string{
		"", "A", strings.Repeat("a", 33), " Al", "Al ", "A  l", "--",
		"Al\u200bice", "Al\u200dice", "Al\u00adice", "\u202eecilA", "Al\u3164", "Al\ufe0f", "Al\u034fice", "Al\u00a0ice", "Al\tice", "Al\x00", "Al\xff",
		"\u0410lice", "Alic\u0435", "Ζeus", "𝐀lice", "ﬁnn", "\u0301Al", "Z\u0301\u0302\u0303\u0304\u0305\u0306al", "<b>", "Al🐉",
	} {
		_, refusal := rules.Clean(name)
		assert.Equal(t, "name", refusal.GetField(), "%q", name)
	}
	_, refusal := Rules{MinLength: 1, MaxLength: 9}.Clean("Al Bo")
	assert.ErrorContains(t, refusal, "spaces")
}
