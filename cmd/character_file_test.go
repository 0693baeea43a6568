package cmd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestACharacterFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "{\n  \"id\": \"one\",\n  \"name\": \"Zoë\"\n}\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, text := range []string{clean, "\ufeff" + clean, wide, strings.ReplaceAll(clean, "\n", "\r\n\t")} {
		file, err := readCharacterFile(strings.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, []string{"one", "Zoë"}, []string{file.Id, file.Name})
	}
	for text, cause := range map[string]string{
		strings.ReplaceAll(clean, "ë", "\xeb"):     "not UTF-8",
		strings.ReplaceAll(clean, "name", "title"): `unknown field "title"`,
		strings.Repeat("[", 100):                   "nested",
	} {
		_, err := readCharacterFile(strings.NewReader(text))
		assert.ErrorContains(t, err, cause)
	}
}
