package definitions

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strings"
	"time"
)

const maxNumberLength = 100

// decimal is a number as every format writes it. With a leading zero it is a code, such as 007, and so text.
var decimal = regexp.MustCompile(`^[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?0*\d{1,2})?$`)

// code is a number with a leading zero.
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

// datePattern is a date as a spreadsheet rewrites it on saving, and then perhaps a time of day.
// The year has four digits, since 10/12/15 is as likely to be three ranks of a skill.
var datePattern = regexp.MustCompile(`^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[- ][A-Za-z]{3}[- ]\d{4})([ T]\d\d?:.*)?$`)

var dateMarks = strings.NewReplacer("/", "-", ".", "-", " ", "-")

// readDate returns what text means if the month comes first, and if the day does, as YYYY-MM-DD or "".
func readDate(text string) (monthFirst, dayFirst string) {
	parts := datePattern.FindStringSubmatch(text)
	if parts == nil {
		return "", ""
	}
	as := func(order string) string {
		for _, layout := range []string{order, "2006-1-2", "2-Jan-2006"} {
			if date, err := time.Parse(layout, dateMarks.Replace(parts[1])); err == nil {
				return date.Format(time.DateOnly) + parts[2]
			}
		}
		return ""
	}
	dayFirst = as("2-1-2006")
	if strings.Contains(parts[1], ".") { // no locale puts the month first between dots
		return dayFirst, dayFirst
	}
	return as("1-2-2006"), dayFirst
}

// dateOrders says which orders of day and month have been seen in a column's dates where they could be nothing else.
type dateOrders struct{ monthFirst, dayFirst bool }

func (c *column) readDate(line int, cell string) (value, *Fault) {
	switch monthFirst, dayFirst := readDate(cell); {
	case monthFirst == "" && dayFirst == "":
		return value{}, c.fault(line, cell, "is not a date: write it as YYYY-MM-DD")
	case monthFirst == dayFirst, dayFirst == "", monthFirst != "" && c.dateOrders == dateOrders{monthFirst: true}:
		return textValue(line, monthFirst)
	case monthFirst == "", c.dateOrders == dateOrders{dayFirst: true}:
		return textValue(line, dayFirst)
	default:
		return value{}, c.fault(line, cell, "may be "+monthFirst+" or "+dayFirst+": write it as one of those")
	}
}
