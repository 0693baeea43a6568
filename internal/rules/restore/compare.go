package restore

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

// maxShown is the longest value, in bytes, that a difference spells out.
const maxShown = 200

// Compare lists the values that differ, by subject. It walks the messages, so a new field needs no word here.
func Compare(before, after *api.Data) (differences []*adminapi.Difference) {
	a, b := describe(before), describe(after)
	both := maps.Clone(a)
	maps.Copy(both, b)
	for _, subject := range slices.Sorted(maps.Keys(both)) {
		if a[subject] != b[subject] {
			differences = append(differences, &adminapi.Difference{Subject: subject, Before: a[subject], After: b[subject]})
		}
	}
	return differences
}

// A description holds each value that is set, by subject.
type description map[string]string

func describe(data *api.Data) description {
	d := description{}
	d.addFields("", (&api.Data{State: data.State, Currencies: data.Currencies, Components: data.Components, IndexEntries: data.IndexEntries}).ProtoReflect())
	for _, item := range data.Items {
		details := description{}
		details.addFields("", (&api.Item{
			Parent: item.Parent, Slot: item.Slot, Durability: item.Durability, Properties: item.Properties, Placement: item.Placement,
		}).ProtoReflect())
		phrases := []string{fmt.Sprintf("%d × %s", item.Count, item.Definition)}
		for _, name := range slices.Sorted(maps.Keys(details)) {
			phrases = append(phrases, name+" "+details[name])
		}
		d[fmt.Sprint("item ", item.Id)] = strings.Join(phrases, ", ")
	}
	return d
}

func (d description) addFields(prefix string, message protoreflect.Message) {
	for field, value := range message.Range {
		subject := prefix + string(field.Name())
		switch {
		case field.IsMap():
			for key, entry := range value.Map().Range {
				known := len(d)
				if d.add(subject+"."+key.String(), entry); len(d) == known {
					d[subject+"."+key.String()] = "(empty)"
				}
			}
		case field.IsList():
			texts := make([]string, value.List().Len())
			for i := range texts {
				texts[i] = value.List().Get(i).String()
			}
			d[subject] = brief(fmt.Sprintf("%q", texts))
		default:
			d.add(subject, value)
		}
	}
}

func (d description) add(subject string, value protoreflect.Value) {
	switch v := value.Interface().(type) {
	case protoreflect.Message:
		d.addFields(subject+".", v)
	case []byte:
		d[subject] = digest(v)
	default:
		d[subject] = brief(fmt.Sprint(v))
	}
}

func brief(text string) string {
	if len(text) > maxShown {
		return digest([]byte(text))
	}
	return text
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("(%d bytes, %x)", len(data), sum[:6])
}
