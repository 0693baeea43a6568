package console

import (
	"cmp"
	"html/template"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/models/realm"
)

// formats are the templates' functions. None returns markup, so all that players wrote is escaped.
var formats = template.FuncMap{
	"number": humanize.Comma,
	"bytes":  func(n int64) string { return humanize.IBytes(uint64(n)) },
	"time":   formatTime,
	"age":    func(d *durationpb.Duration) string { return formatDuration(d.AsDuration()) },
	"since": func(t *timestamppb.Timestamp) string {
		return formatDuration(time.Since(t.AsTime()).Truncate(time.Second))
	},
	"place": admin.Place,
	"title": func(word string) string { return capitalize(strings.ToLower(word)) },
	// Players' text cannot hide characters, or reverse the direction of the rest of a line.
	"text":      output.Safe,
	"key":       newKeyLink,
	"inventory": newInventory,
}

func formatTime(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return t.AsTime().Format(time.DateTime)
}

func formatDuration(d time.Duration) string {
	switch {
	case d == 0:
		return "0 s"
	case d < time.Second:
		return humanize.FtoaWithDigits(d.Seconds()*1000, 1) + " ms"
	case d < time.Minute:
		return humanize.FtoaWithDigits(d.Seconds(), 1) + " s"
	}
	return d.Round(time.Second).String()
}

// A keyLink leads to a key's page, or to its ledger if it no longer exists.
type keyLink struct {
	ID               int64
	Kind, Name, Path string
}

var sections = map[realm.Kind]string{
	realm.KindAccount: "accounts", realm.KindCharacter: "characters", realm.KindDeleted: "characters",
	realm.KindGuild: "guilds", realm.KindParcel: "parcels", realm.KindPlot: "keys", realm.KindWorld: "keys", realm.KindVault: "keys",
}

func newKeyLink(names map[int64]*adminapi.KeyName, id int64) keyLink {
	name, number := names[id], strconv.FormatInt(id, 10)
	if name == nil {
		return keyLink{id, "gone", number, "keys/" + number + "/ledger"}
	}
	return keyLink{id, name.Kind, cmp.Or(name.Name, number), sections[realm.Kind(name.Kind)] + "/" + number}
}
