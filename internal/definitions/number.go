package definitions

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strings"
)

const maxNumberLength = 100

// decimal is a number as every format writes it. With a leading zero it is a code, such as 007, and so text.
var decimal = regexp.MustCompile(`^[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?0*\d{1,2})?$`)

// code is such text.
var code = regexp.MustCompile(`^[-+]?0\d[\d.]*$`)

// number gives a decimal its one stored form, exactly: 12, 12.0 and 1.2e1 are all 12.
func number(text string) (json.Number, bool) {
	if digits(text) && (text[0] != '0' || text == "0") {
		return json.Number(text), true
	}
	if len(text) > maxNumberLength || !decimal.MatchString(text) {
		return "", false
	}
	exact, _ := new(big.Rat).SetString(text)
	places, _ := exact.FloatPrec()
	return json.Number(exact.FloatString(places)), true
}

func digits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// A notation is one of the two ways in which spreadsheets write numbers.
type notation struct {
	point   string
	grouped *regexp.Regexp
	marks   *strings.Replacer
}

var (
	decimalPoint = notation{".", regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d\d)*([, '’]\d{3})+)(\.\d+)?$`),
		strings.NewReplacer(",", "", " ", "", "'", "", "’", "")}
	decimalComma = notation{",", regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([. '’]\d{3})+(,\d+)?$`),
		strings.NewReplacer(".", "", " ", "", "'", "", "’", "")}
)

// read returns the number that text is in this notation, or "".
func (n notation) read(text string) json.Number {
	if strings.ContainsAny(text, ",. '’") && n.grouped.MatchString(text) {
		text = n.marks.Replace(text)
	}
	if n.point != "." && strings.Contains(text, ".") {
		return ""
	}
	read, _ := number(strings.Replace(text, n.point, ".", 1))
	return read
}
