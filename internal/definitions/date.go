package definitions

import (
	"regexp"
	"strings"
	"time"
)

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

// orders says which orders have been seen in a column's dates where they could be nothing else.
type orders struct{ monthFirst, dayFirst bool }

func (c *column) readDate(line int, cell string) (value, *Fault) {
	switch monthFirst, dayFirst := readDate(cell); {
	case monthFirst == "" && dayFirst == "":
		return value{}, c.fault(line, cell, "is not a date: write it as YYYY-MM-DD")
	case monthFirst == dayFirst, dayFirst == "", monthFirst != "" && c.orders == orders{monthFirst: true}:
		return textValue(line, monthFirst)
	case monthFirst == "", c.orders == orders{dayFirst: true}:
		return textValue(line, dayFirst)
	default:
		return value{}, c.fault(line, cell, "may be "+monthFirst+" or "+dayFirst+": write it as one of those")
	}
}
