package backup

import (
	"regexp"
	"slices"
	"strings"
)

// A database often has extras that its administrator added for monitoring or replication, and that its
// owner has no right to create. They hold no rows, so they must not stand in the way of restoring the rows.
var (
	extraKinds = []string{"PUBLICATION", "SUBSCRIPTION", "EVENT TRIGGER"}
	// These are extras if they depend on one. Anything else that does so fails the restore.
	dependentKinds = []string{"COMMENT", "SECURITY LABEL", "VIEW", "FOREIGN DATA WRAPPER", "SERVER", "USER MAPPING", "FOREIGN TABLE"}
)

// An entry is a line of an archive's table of contents.
type entry struct {
	id    string
	text  string   // its kind, its schema or "-", its name and its owner
	needs []string // the ids of those that it depends on
}

var listedEntry = regexp.MustCompile(`(?m)^(\d+); \d+ \d+ (.*)(?:\n;\tdepends on:(.*))?`)

// parseContents reads what `pg_restore --list --verbose` prints.
func parseContents(list string) (contents []entry) {
	for _, match := range listedEntry.FindAllStringSubmatch(list, -1) {
		contents = append(contents, entry{match[1], strings.TrimSpace(match[2]), strings.Fields(match[3])})
	}
	return contents
}

// is reports whether an entry's text begins with any of these whole words.
func (e entry) is(beginnings ...string) bool {
	return slices.ContainsFunc(beginnings, func(words string) bool { return strings.HasPrefix(e.text+" ", words+" ") })
}

func (e entry) extension() (name string, ok bool) { return strings.CutPrefix(e.text, "EXTENSION - ") }

func (e entry) dependsOn(other entry) bool { return slices.Contains(e.needs, other.id) }

// splitExtras sorts an archive's contents for a database that has these schemas, and cannot have these extensions.
func splitExtras(contents []entry, schemas, denied []string) (core, extras []entry) {
	for _, e := range contents {
		extension, isExtension := e.extension()
		switch {
		case e.is("COMMENT - EXTENSION"): // an extension brings its own, which only its owner may set
		case slices.ContainsFunc(schemas, func(name string) bool { return e.is("SCHEMA - " + name) }): // as one made for an extension
		case e.is(extraKinds...), isExtension && slices.Contains(denied, extension),
			slices.ContainsFunc(schemas, func(name string) bool { return e.is("COMMENT - SCHEMA " + name) }),
			e.is(dependentKinds...) && slices.ContainsFunc(extras, e.dependsOn):
			extras = append(extras, e)
		default:
			core = append(core, e)
		}
	}
	return core, extras
}
