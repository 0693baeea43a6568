package definitions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/definitions"
)

func TestAFaultNamesItsFileLineAndCause(t *testing.T) {
	laughs := "- id: a\n  l0: &l0 [x, x, x, x]\n"
	for i := range 30 {
		laughs += fmt.Sprintf("  l%[1]d: &l%[1]d [*l%[2]d, *l%[2]d, *l%[2]d]\n", i+1, i)
	}
	for want, text := range map[string]string{
		`items.csv:6: the id "a" is repeated: items.csv:3 has it too`:                                                 "Title\nid,v\na,\"x\ny\"\n\na,z",
		`items.csv:3: the id "A" is too like "a" at items.csv:2`:                                                      "id\na\nA",
		`items.csv:2: the row has no id`:                                                                              "id,v\n,x",
		`items.csv:2: the id "a\u200bb" holds a character that cannot`:                                                "id\na\u200bb",
		`items.csv:1: has no header with a column named id`:                                                           "key,v\na,1",
		`items.csv:1: column 3, "V", repeats`:                                                                         "id,v,V\na,1,2",
		`items.csv:1: column 3, "v.x", repeats or overlaps`:                                                           "id,v,v.x\na,1,2",
		`items.csv:1: the list xp has no column xp.1: add it, or write xp[10]`:                                        "id,xp.10\na,1",
		`items.csv:1: looks like a row, but stands above the header`:                                                  "axe,Axe,3\nid,name,price\nsword,Sword,4",
		`items.csv:2: "large" is in column 3, which has no heading`:                                                   "id,v\na,Bag, large",
		`items.csv:3: ends before the column "w"`:                                                                     "id,v,w\na,1,2\nb,1",
		`items.csv:3: id: "#axe" may start a comment or a row`:                                                        "id,v\na,x\n#axe,y",
		`items.csv:2: v: "# of kills" may start a comment or a row`:                                                   "v,id\n# of kills,a",
		`items.csv:2: id: "1.23457E+11" has lost digits`:                                                              "id\n1.23457E+11",
		`items.csv:2: v: "7,65612E+16" has lost digits`:                                                               "id;v\na;7,65612E+16",
		`items.csv:2: a quote is out of place or never closed`:                                                        "id,v\na,\"open\nb,x\n",
		`items.csv:4: is a row of totals`:                                                                             "id,v\na,1\nb,2\nTotal,3",
		`items.csv:3: v: "n/a" is not a plain number: write digits alone or nothing, or head the column v:text`:       "id,v\na,1\nb,n/a",
		`items.csv:2: v: "15%" is not a plain number`:                                                                 "id,v\na,15%",
		`items.csv:2: v: "3 kg" is not a plain number`:                                                                "id,v\na,3 kg\nb,4 kg\nc,5",
		`items.csv:3: v: "ture" is not true or false`:                                                                 "id,v\na,false\nb,ture",
		`items.csv:2: v: "#REF!" is a spreadsheet's error`:                                                            "id,v\na,#REF!",
		`items.csv:2: v: "1.200" may be 1.2 or 1200`:                                                                  "id;v\na;1.200",
		`items.csv:2: v: "101,102" may be one number or several`:                                                      "id,v,w\na,\"101,102\",0.5",
		`items.csv:2: v: "3/4/2026" may be 2026-03-04 or 2026-04-03`:                                                  "id,v\na,3/4/2026",
		`items.csv:2: v: "46085" is not a date`:                                                                       "id,v:date\na,46085",
		`items.csv:2: is not valid JSON`:                                                                              "id,v\na,\"[\"\"x\"\"\"",
		`items.csv:3: is not UTF-8`:                                                                                   "id\r\na\r\n\xc9p\xe9e",
		`items.csv:2: is not UTF-8`:                                                                                   "\ufeffid\n\xc9",
		`items.csv:2: v: "100 200 300" may be one number or several`:                                                  "id,v\na,100 200 300\nb,400 500 600",
		`items.csv:2: v: "5 100" may be one number or several`:                                                        "id,v:any\na,5 100",
		`items.csv:3: v: "101,102" may be one number or several`:                                                      "id;v\na;7,8\nb;101,102",
		`items.csv:2: v: "7,8" may be one number or several`:                                                          "id;v;w\na;7,8;0.5",
		`items.csv:3: v: "1.10" may be the number 1.1 or a version`:                                                   "id,v\na,1.1\nb,1.10",
		`items.csv:3: v: "2.20" may be the number 2.2 or a version`:                                                   "id,v\na,2.9\nb,2.20",
		`items.csv:2: v: "7.65611980123457E+16" has lost digits`:                                                      "id,v\na,7.65611980123457E+16",
		`items.tsv:3: a quote is out of place or never closed`:                                                        "id\tv\na\t12\" blade\nb\t\"open\nc\tx\n",
		`items.xlsx: is not a workbook`:                                                                               "id\na",
		`items.json:2: both "bows" and "axes" may hold definitions`:                                                   "{\"bows\": [{\"id\": 1}],\n\"axes\": [{\"id\": 2}]}",
		`items.json:1: both "rows" and "axe" may hold definitions`:                                                    `{"axe": {"id": "axe"}, "rows": [{"id": 1}]}`,
		`items.json:1: "bow" is not a definition`:                                                                     `{"axe": {}, "bow": []}`,
		`items.yaml:2: !type:Crumble is a YAML tag`:                                                                   "- id: a\n  v: !type:Crumble\n    pieces: 3",
		`items.yaml:1: !range is a YAML tag`:                                                                          "- {id: a, v: !range [1, 2]}",
		`items.yaml:1: !key is a YAML tag`:                                                                            "- {id: a, !key v: 1}",
		`items.yaml:1: !!bool is a YAML tag`:                                                                          "- {id: a, v: !!bool yes}",
		`items.json:1: "items" may be one definition or hold them all`:                                                `{"meta": {"v": 1}, "items": {"axe": {}}}`,
		`items.yaml:2: is not valid YAML: found character that cannot start any token; line 2 is indented with a tab`: "axe:\n\tv: 1",
		`items.csv: is empty`:                                                                                         "\ufeff\r\n",
		`items (2).csv: "items (2)" is no name for a kind`:                                                            "id\na",
		`items.json:3: "v" is given twice`:                                                                            "[{\"id\": 1,\n\"v\": 1,\n\"V\": 2}]",
		`items.json:2: is not valid JSON`:                                                                             "[{\"id\": 1}\n{\"id\": 2}]",
		`items.json:1: the number 1e100000 is out of range`:                                                           `[{"id": 1, "v": 1e100000}]`,
		`items.json:1: "\x00" holds a NUL`:                                                                            `[{"id": 1, "v": "\u0000"}]`,
		`items.json:1: lists and objects nest more than 64 deep`:                                                      strings.Repeat("[", 5_000_000),
		`items.json:1: the id "b" stands under the name "a"`:                                                          `{"a": {"id": "b"}}`,
		`items.json:1: "a" is over the limit`:                                                                         `{"id": "a", "v": [` + strings.Repeat(`"0123456789",`, 100_000) + `]}`,
		`items.yaml:2: is not valid YAML: found a tab`:                                                                "- id: a\n\tv: 1",
		`items.yaml:1: is not valid YAML: found character that cannot start any token; line 1 is a Markdown fence`:    "```yaml\n- id: a",
		`items.yaml:2: .nan is not a number`:                                                                          "- id: a\n  v: .nan",
		`items.yaml:1: "large" has no value`:                                                                          "- {id: a, name: Bag, large}",
		`items.yaml:1: "count:5" has no value`:                                                                        "- {id: a, count:5}",
		`items.yaml:2: aliases repeat this value too often`:                                                           laughs,
		`items.yaml:1: lists and objects nest`:                                                                        "- &a {id: a, self: *a}",
	} {
		name, _, _ := strings.Cut(want, ":")
		_, err := read(name, text)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnIDIsUniqueAcrossTheFilesOfItsKind(t *testing.T) {
	_, err := read("items.csv", "id\n7", "items.json", `[{"id": 7}]`, "zones.csv", "id\n7")
	require.EqualError(t, err, "the content has faults:\n"+`items.json:1: the id "7" is repeated: items.csv:2 has it too`)
}

func TestFaultsAreListedTogetherUpToALimit(t *testing.T) {
	_, err := read("a.csv", "id\nx\nx", "b.csv", "id\n"+strings.Repeat("y\n", 1000))
	var faults definitions.Faults
	require.ErrorAs(t, err, &faults)
	assert.Len(t, faults, 20)
	assert.Equal(t, []string{"a.csv", "b.csv"}, []string{faults[0].File, faults[1].File})
}

func TestAFolderWithoutDefinitionsIsRefused(t *testing.T) {
	_, err := read("notes.txt", "")
	require.ErrorContains(t, err, "the folder has no definitions")
}

func TestASpreadsheetsErrorIsAFaultInAnyLanguage(t *testing.T) {
	for cell := range strings.FieldsSeq("#N/A #DIV/0! #BEZUG! #NV #NOM? #¡VALOR! #¿NOMBRE? #N/D #ДЕЛ/0! #Н/Д #ÜBERLAUF! Err:502 Fehler:502 ####") {
		_, err := read("items.csv", "id;v\na;"+cell+"\nb;Schwert")
		assert.ErrorContains(t, err, "is a spreadsheet's error", cell)
	}
}

func TestWhatStandsBesideAListOfDefinitionsIsNeitherDroppedNorMadeOne(t *testing.T) {
	for _, text := range []string{
		`{"items": [{"id": "a"}], "weapons": {"sword": {"id": "sword"}}}`,
		`{"sword": {"damage": 1}, "drops": [{"id": "x"}]}`,
		`{"rat": [{"id": "tail"}], "wolf": []}`,
		`{"rat": [{"id": "tail"}], "wolf": null}`,
		`{"tags": ["a"], "items": []}`,
	} {
		_, err := read("items.json", text)
		assert.ErrorContains(t, err, "may hold definitions", text)
	}
}

func TestAVersionOrAListDoesNotBecomeAnotherNumber(t *testing.T) {
	for column := range strings.FieldsSeq("1,10|1,1 1.100|1.1 1.100|1.10 1.10|1.11|1.20 1.10|1.2 99,100|7,8") {
		text := "id;v"
		for cell := range strings.SplitSeq(column, "|") {
			text += "\nat " + cell + ";" + cell
		}
		_, err := read("items.csv", text)
		assert.ErrorContains(t, err, "head the column v:number", column)
	}
}
