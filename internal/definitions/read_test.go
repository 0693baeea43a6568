package definitions_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/nexus/nexus/internal/definitions"
	"github.com/nexus/nexus/models/content"
)

// folder takes names and texts in turn.
func folder(files ...string) fstest.MapFS {
	fs := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		fs[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return fs
}

func read(files ...string) (*content.Set, error) {
	return definitions.Read(folder(files...), definitions.Options{})
}

func bodies(t *testing.T, files ...string) string {
	t.Helper()
	set, err := read(files...)
	require.NoError(t, err, files)
	var all []string
	for _, definition := range set.Definitions {
		all = append(all, definition.Body)
	}
	return strings.Join(all, " ")
}

func sample(t *testing.T, format string) *content.Set {
	set, err := definitions.Read(os.DirFS("testdata/"+format), definitions.Options{})
	require.NoError(t, err)
	return set
}

func TestEveryFormatGivesTheSameDefinitionsAndVersion(t *testing.T) {
	want := sample(t, "csv")
	assert.Equal(t, `{"id":"sword","name":"Épée","price":1200,"released":"2026-03-04","stackable":false,"stats":{"MaxHP":10},"tags":["sharp","steel"],"weight":3.5}`,
		want.Definitions[3].Body)
	for _, format := range []string{"json", "yaml"} {
		got := sample(t, format)
		assert.Equal(t, want.Definitions, got.Definitions, format)
		assert.Equal(t, content.Version(want.Kinds), content.Version(got.Kinds), format)
	}
}

func TestTheWayAFileWasSavedChangesNothing(t *testing.T) {
	const clean = "id,name,price,rare\naxe,Épée,1200.5,true\nbow,Bow,3,false\n"
	const want = `{"id":"axe","name":"Épée","price":1200.5,"rare":true} {"id":"bow","name":"Bow","price":3,"rare":false}`
	const axe, bow = `"name": "Épée", "price": 1200.5, "rare": true`, `"name": "Bow", "price": 3, "rare": false`
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t", "\n", "\r\n"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean.csv":             clean,
		"capitals.CSV":          swap("id,name,price", "ID, Name ,PRICE", "true", "TRUE"),
		"bom-crlf.csv":          "\ufeff" + swap("\n", "\r\n"),
		"cr.csv":                swap("\n", "\r"),
		"utf16.tsv":             utf16,
		"semicolons.csv":        swap(",", ";"),
		"german.csv":            "sep=;\n" + swap(",", ";", "1200.5", "1.200,50", "true", "WAHR", "false", "FALSCH"),
		"french.csv":            swap(",", ";", "1200.5", "1\u202f200,5"),
		"thousands.csv":         swap("1200.5", `"1,200.50"`),
		"title.csv":             "The \"best\" items; v2,,,\n# id, and so on\n,,,\n" + clean,
		"blank-rows.csv":        swap("\nbow", "\n\n  \n,,,\n# ranged\nbow") + ",,,\n",
		"comments.csv":          swap("\nbow", "\n# bows, by price\n# club,Club,1,false\nbow"),
		"empty-column.csv":      swap("\n", ",\n"),
		"joined.csv":            swap("\nbow", "\nid,name,price,rare\nbow"),
		"spaces.csv":            swap(",", ", ", "Bow", `"Bow"`),
		"decomposed-wide.csv":   swap("É", "E\u0301", "3", "３"),
		"unicode.txt":           utf16,
		"wrapped-heading.csv":   "Items\n\n" + swap("id,name", "\"id\n\",name"),
		"space-after-quote.csv": swap("Bow", `"Bow" `),
		"schema.json":           `{"$schema": "items.schema", "axe": {` + axe + `}, "bow": {` + bow + `}}`,
		"header.yml":            "%YAML 1.2\n---\nHeader: {Version: 2}\nBy: me\nBody: !!seq [{id: axe, " + axe + "}, {id: !!str bow, " + bow + "}]",
		"comments.json":         "\ufeff// items\n[{\"ID\": \"axe\", " + axe + ",},\r\n{\"id\": \"bow\", " + bow + "},] // end",
		"wrapped.json":          `{"Rows": [{"id": "bow", ` + bow + `}, {"id": "axe", ` + axe + `}]}`,
		"by-id.json":            `{"axe": {` + axe + `}, "bow": {"id": "bow", ` + bow + `}}`,
		"many-documents.yml":    "---\n{id: axe, " + axe + "}\n---\n{Id: bow, " + bow + "}\n---\n",
		"under-its-kind.yaml":   "\ufeffitems:\r\n  axe: {" + axe + "}\r\n  bow: {" + bow + "}\r\n",
	} {
		assert.Equal(t, want, bodies(t, "Items."+name, text), name)
	}
}

func TestAColumnHasOneType(t *testing.T) {
	for column, want := range map[string]string{
		"v|1984|Dune|Emma":            `"1984"|"Dune"|"Emma"`,
		"v|007|123":                   `"007"|"123"`,
		"v|30s|2d6":                   `"30s"|"2d6"`,
		"v|1.2.3|10/12/15":            `"1.2.3"|"10/12/15"`,
		"v|[Rare] Axe|{name} hits":    `"[Rare] Axe"|"{name} hits"`,
		"v|9007199254740993|1E+3|1.0": `9007199254740993|1000|1`,
		"v|1.10|2.25|3":               `1.1|2.25|3`,
		"v|1.50|2.5|1.2|9.90":         `1.5|2.5|1.2|9.9`,
		"v|1.05|1.10|1.11":            `1.05|1.1|1.11`,
		"v:number|1.10|1.1|1 200":     `1.1|1.1|1200`,
		"v|#FF0000|#1!|#GG":           `"#FF0000"|"#1!"|"#GG"`,
		"v|1.250":                     `1.25`,
		`v|"1,200"|2.5`:               `1200|2.5`,
		`v:number|"1,200"|7`:          `1200|7`,
		`v:number|"1,200"|"7,5"`:      `1.2|7.5`,
		"v:text|12|[1]|#N/A":          `"12"|"[1]"|"#N/A"`,
		"v:any|12|true|word":          `12|true|"word"`,
		"v|3/4/2026|11/20/2026 9:30":  `"2026-03-04"|"2026-11-20 9:30"`,
		"v|04/03/2026|20/11/2026":     `"2026-03-04"|"2026-11-20"`,
		"v|04.03.2026|4 Mar 2026":     `"2026-03-04"|"2026-03-04"`,
	} {
		heading, cells, _ := strings.Cut(column, "|")
		lines, rows := []string{"id," + heading}, []string{}
		for i, cell := range strings.Split(cells, "|") {
			lines = append(lines, fmt.Sprintf("%d,%s", i, cell))
			rows = append(rows, fmt.Sprintf(`{"id":"%d","v":%s}`, i, strings.Split(want, "|")[i]))
		}
		assert.Equal(t, strings.Join(rows, " "), bodies(t, "items.csv", strings.Join(lines, "\n")), column)
	}
}

func TestACellMayStartWithAHashWhereItCannotBeAComment(t *testing.T) {
	assert.Equal(t, `{"colour":"#ff0000","id":"red"}`, bodies(t, "items.csv", "colour,id\n# warm, bright, bold\n#ff0000,red"))
	assert.Equal(t, `{"id":"#trade","v":1}`, bodies(t, "items.csv", "id:text,v\n#trade,1"))
}

func TestYAMLKeepsWhatOnlyLooksLikeAnotherType(t *testing.T) {
	assert.Equal(t, `{"code":"010","country":"no","id":"1.10","mask":255,"time":"12:30"}`,
		bodies(t, "items.yaml", "id: 1.10\ncode: 010\ncountry: no\nmask: 0xFF\ntime: 12:30\n"))
}

func TestAHeadingMayHaveALineBreakAndACellAQuote(t *testing.T) {
	assert.Equal(t, `{"id":"a","max hp":1,"name":"12\" blade"} {"id":"b","max hp":2,"name":"a \"b\"\nc"}`,
		bodies(t, "items.tsv", "\"Max\r\nHP\"\tid\tname\n1\ta\t12\" blade\n2\tb\t\"a \"\"b\"\"\nc\""))
}

func TestAListByIDBecomesTheFieldValues(t *testing.T) {
	assert.Equal(t, `{"id":"71","values":[{"needs":[3]}]}`, bodies(t, "recipes.json", `{"71": [{"needs": [3]}]}`))
	assert.Equal(t, `{"id":"bat","values":[]} {"id":"rat","values":["tail"]}`, bodies(t, "drops.yaml", "rat: [tail]\nbat: []"))
	assert.Equal(t, `{"id":"rat","values":["tail"]}`, bodies(t, "drops.json", `{"rat": ["tail"]}`))
}

func TestAKindMayBeSplitOverFilesAmongOthers(t *testing.T) {
	var skipped []string
	set, err := definitions.Read(
		folder("items.csv", "id\na", "dlc/items.bows.yaml", "- id: b", "zones.json", "[]", "~$items.csv", "", "items.csv~", "", ".git/x.json", "",
			"items.csv.meta", "", "map.png", "", "read me.txt", "Caf\xe9"),
		definitions.Options{Skipped: func(path, _ string) { skipped = append(skipped, path) }})
	require.NoError(t, err)
	assert.Len(t, set.Definitions, 2)
	assert.Len(t, set.Kinds, 2)
	assert.Equal(t, []string{"items.csv.meta", "map.png", "read me.txt"}, skipped)
}

func TestASkippedFileMayNotBearTheNameOfAKind(t *testing.T) {
	for _, name := range []string{"Items.bows.ods", "items.txt", "dlc/items"} {
		_, err := read("items.csv", "id\na", name, "key\nb")
		assert.ErrorContains(t, err, fmt.Sprintf("%q bears the name of the kind items", name))
	}
}

func TestANamedEncodingIsForCSVAlone(t *testing.T) {
	set, err := definitions.Read(folder("a.csv", "id\n\xc9p\xe9e", "b.csv", "\ufeffid\nÉpée", "c.yaml", "id: Épée", "d.csv", "id"),
		definitions.Options{Encoding: charmap.Windows1252})
	require.NoError(t, err)
	require.Len(t, set.Definitions, 3)
	for _, definition := range set.Definitions {
		assert.Equal(t, "Épée", definition.ID)
	}
}

func TestANamedEncodingGarblesNoFile(t *testing.T) {
	_, err := definitions.Read(folder("a.csv", "id\nÉpée"), definitions.Options{Encoding: charmap.Windows1252})
	require.ErrorContains(t, err, "a.csv: is UTF-8, which --encoding would garble")
	_, err = definitions.Read(folder("a.csv", "id,v\na,caf\xe9"), definitions.Options{Encoding: japanese.ShiftJIS})
	require.ErrorContains(t, err, "a.csv:2: is not Shift JIS")
}
