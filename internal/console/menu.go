package console

import "strings"

// An entry is a line of the menu.
type entry struct{ Section, Label string }

// Menu lists the sections that the operator may open.
func (v *visit) Menu() []entry {
	menu := []entry{
		{"", "Overview"}, {"accounts", "Accounts"}, {"characters", "Characters"}, {"guilds", "Guilds"},
		{"parcels", "Parcels"}, {"hosts", "Hosts"}, {"scenes", "Scenes"},
	}
	if v.Administrator() {
		menu = append(menu, entry{"audit", "Audit log"})
	}
	return append(menu, entry{"settings", "Settings"})
}

// Section is the first part of the path.
func (v *visit) Section() string {
	section, _, _ := strings.Cut(strings.TrimPrefix(v.r.URL.Path, "/"), "/")
	return section
}
