package api

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Validate checks data whose items may still lack ids. Nil data is valid.
func (d *Data) Validate() *Refusal {
	if d == nil {
		return nil
	}
	refusal := cmp.Or(
		d.State.validate().In("state"),
		entries("currencies", d.Currencies, 2*MaxCurrencies, func(amount int64) *Refusal { return natural("", amount) }),
		list("items", d.Items, MaxItems, (*Item).validate),
		repeatedItem(d.Items),
		indexEntryNames(d.IndexEntries),
	)
	for _, m := range Maps {
		refusal = cmp.Or(refusal, m.validate(d))
	}
	return refusal
}

func repeatedItem(items []*Item) *Refusal {
	if len(items) < 2 || len(items) > MaxItems {
		return nil
	}
	ids := make([]int64, 0, 16)
	for _, item := range items {
		ids = append(ids, item.GetId())
	}
	slices.Sort(ids)
	for i, id := range ids[1:] {
		if id != 0 && id == ids[i] {
			return Refuse(Code_INVALID, "items", "lists item %d twice", id)
		}
	}
	return nil
}

func (i *Item) validate() *Refusal {
	if i == nil {
		return missing("")
	}
	return cmp.Or(
		optionalBlockID("id", i.Id), optionalBlockID("parent", i.Parent), optionalLabel("slot", i.Slot),
		CheckLabel("definition", i.Definition), positive("count", i.Count),
		blob("properties", i.Properties, MaxPropertiesSize), i.Placement.validate().In("placement"),
	)
}

func (p *Placement) validate() *Refusal {
	if p == nil {
		return nil
	}
	return cmp.Or(finite("x", p.X), finite("y", p.Y), finite("z", p.Z),
		finite("yaw", p.Yaw), finite("pitch", p.Pitch), finite("roll", p.Roll), finite("scale", p.Scale))
}

func (c *Component) validate() *Refusal {
	text := c.GetJson()
	if refusal := cmp.Or(CheckText("json", text, MaxComponentSize), blob("data", c.GetData(), MaxComponentSize)); refusal != nil || text == "" {
		return refusal
	}
	switch {
	case len(c.Data) > 0:
		return Refuse(Code_INVALID, "data", "cannot be set beside json")
	case !json.Valid([]byte(text)):
		return Refuse(Code_INVALID, "json", "is not valid JSON")
	case strings.Contains(text, `\u0000`) && strings.Contains(strings.ReplaceAll(text, `\\`, ""), `\u0000`):
		// A report that casts the column to jsonb would fail on it.
		return Refuse(Code_INVALID, "json", `holds \u0000`)
	}
	return nil
}

func (s *State) validate() *Refusal {
	if s == nil {
		return nil
	}
	number := func(value float64) *Refusal { return finite("", value) }
	return cmp.Or(
		natural("progress.xp", s.Progress.GetXp()),
		s.Position.validate().In("position"),
		entries("stats.values", s.Stats.GetValues(), MaxEntries, number),
		entries("look.choices", s.Look.GetChoices(), MaxEntries, func(int64) *Refusal { return nil }),
		entries("look.bones", s.Look.GetBones(), MaxEntries, number),
		optionalLabel("body.species", s.Body.GetSpecies()),
		blob("body.data", s.Body.GetData(), MaxBlobSize),
		optionalLabel("profile.faction", s.Profile.GetFaction()),
		optionalLabel("class.primary", s.Class.GetPrimary()),
		optionalLabel("class.secondary", s.Class.GetSecondary()),
		s.Navigation.GetWaypoint().validate().In("navigation.waypoint"),
		s.Navigation.GetMapMarker().validate().In("navigation.map_marker"),
		entries("ethos.axes", s.Ethos.GetAxes(), MaxEntries, number),
		optionalLabel("background.name", s.Background.GetName()),
		CheckText("background.custom_note", s.Background.GetCustomNote(), MaxTextSize),
	)
}

func (p *Position) validate() *Refusal {
	if p == nil {
		return nil
	}
	return cmp.Or(optionalLabel("zone", p.Zone), finite("x", p.X), finite("y", p.Y), finite("z", p.Z), finite("facing", p.Facing))
}

// maxRemoved leaves room for all that an owner makes and destroys during a long outage.
const maxRemoved = 100_000

func (r *Removed) validate() *Refusal {
	if r == nil {
		return nil
	}
	// Removing what is absent succeeds, so an owner can recover from having sent a bad name or id.
	count := len(r.Items)
	for _, m := range Maps {
		count += len(m.Removed(r))
	}
	if count > maxRemoved {
		return tooLarge("", maxRemoved, "entries")
	}
	return nil
}
