package checker

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const alice, bank, sword, deposit = 1, 2, 7, 50

// In this story Alice loots 5 gold, banks her sword, and loots 1 more. The next owner spends 6.
func story() (records []Record, first, last Snapshot) {
	start := State{Goods: Goods{Gold: 10, sword: 1}}
	return []Record{
			{Kind: Claimed, Key: alice, Session: 100, State: &start},
			{Kind: Played, Session: 100, Goods: Goods{Gold: 5}},
			{Kind: Offered, Transfer: deposit, Shares: []Share{{alice, 100, 1, Goods{sword: -1, Stamps: 1}}, {Key: bank, Goods: Goods{sword: 1}}}},
			{Kind: Transferred, Transfer: deposit},
			{Kind: Played, Session: 100, Goods: Goods{Gold: 1}},
			{Kind: Claimed, Key: alice, Session: 200, State: &State{100, 1, Goods{Gold: 15, Stamps: 1}}},
			{Kind: Played, Session: 200, Goods: Goods{Gold: -6}},
			{Kind: Saved, Session: 200, Step: 1},
		},
		Snapshot{Keys: map[int64]State{alice: start, bank: {}}},
		Snapshot{Keys: map[int64]State{alice: {200, 1, Goods{Gold: 9, Stamps: 1}}, bank: {Goods: Goods{sword: 1}}}, Applied: map[int64]int{deposit: 1}}
}

func TestCheckerPassesAnUnsavedStepAndFindsEachBreach(t *testing.T) {
	cases := map[string]struct {
		more   []Record
		damage func(last Snapshot)
		want   []Breach
	}{
		"nothing":                 {},
		"a save after a takeover": {more: []Record{{Kind: Saved, Session: 100, Step: 2}}, want: []Breach{Lost}},
		"a false refusal":         {more: []Record{{Kind: Refused, Transfer: deposit}}, want: []Breach{NotRefused}},
		"a lost transfer":         {more: []Record{{Kind: Offered, Transfer: 51}, {Kind: Transferred, Transfer: 51}}, want: []Breach{Lost}},
		"a stale load": {want: []Breach{Lost}, more: []Record{
			{Kind: Loaded, Key: alice, Session: 200, Step: 1, State: &State{100, 1, Goods{Gold: 15, Stamps: 1}}},
		}},
		"a rival owner": {want: []Breach{TwoWriters}, more: []Record{
			{Kind: Claimed, Key: alice, Session: 300, State: &State{100, 1, Goods{Gold: 15, Stamps: 1}}},
			{Kind: Played, Session: 300}, {Kind: Saved, Session: 300, Step: 1},
		}},
		"a lost update": {want: []Breach{LostUpdate}, damage: func(w Snapshot) { w.Applied[51], w.Applied[52], w.Keys[bank].Goods[Tally] = 1, 1, 1 }, more: []Record{
			{Kind: Offered, Transfer: 51, Shares: []Share{{Key: bank, Goods: Goods{Tally: 1}}}},
			{Kind: Offered, Transfer: 52, Shares: []Share{{Key: bank, Goods: Goods{Tally: 1}}}},
		}},
		"a repeat":   {damage: func(w Snapshot) { w.Applied[deposit]++ }, want: []Breach{AppliedTwice}},
		"a copy":     {damage: func(w Snapshot) { w.Keys[alice].Goods[sword]++ }, want: []Breach{NeverWas, NotConserved}},
		"a lost key": {damage: func(w Snapshot) { delete(w.Keys, bank) }, want: []Breach{NeverWas, NotConserved}},
	}
	for name, c := range cases {
		records, first, last := story()
		h := New()
		for _, record := range append(records, c.more...) {
			h.Add(record)
		}
		if c.damage != nil {
			c.damage(last)
		}
		findings := h.Check(first, last)
		assert.ElementsMatch(t, c.want, slices.Collect(maps.Keys(findings)), "%s: %v", name, findings)
	}
}

func TestCheckerPassesOnlyWhatABarterersKeysHadTogether(t *testing.T) {
	const host, bob, newSword = 9, 3, 8
	// Alice gives Bob her sword. Then he pays her 4 gold, and within one moment she pays it back and he pays it again.
	had := map[int64][]Goods{
		alice: {{sword: 1}, {}, {Gold: 4}, {}, {Gold: 4}},
		bob:   {{Gold: 4}, {Gold: 4, newSword: 1}, {newSword: 1}, {Gold: 4, newSword: 1}, {newSword: 1}},
	}
	h, first := New(), Snapshot{Keys: map[int64]State{}}
	for key, goods := range had {
		first.Keys[key] = State{Goods: goods[0]}
		h.Add(Record{Kind: Claimed, Key: key, Session: key, State: &State{Goods: goods[0]}})
	}
	for _, steps := range [][]int{{1}, {2}, {3, 4}} {
		moment := Record{Kind: Bartered, Host: host}
		for _, step := range steps {
			for key, goods := range had {
				moment.Shares = append(moment.Shares, Share{Session: key, Goods: goods[step-1].Negated().Add(goods[step])})
			}
		}
		h.Add(moment)
	}
	cases := map[string]struct {
		alice, bob int64 // the stored steps
		leftOut    []int64
		want       []Breach
	}{
		"before it all":            {},
		"after the sword":          {alice: 1, bob: 1},
		"other steps, equal goods": {alice: 2, bob: 4},
		"two swords":               {alice: 0, bob: 1, want: []Breach{NotOneMoment, NotConserved}},
		"no gold":                  {alice: 1, bob: 2, want: []Breach{NotOneMoment, NotConserved}},
		"a stuck key":              {alice: 0, bob: 1, leftOut: []int64{alice}},
	}
	for name, c := range cases {
		findings := h.Check(first, Snapshot{
			Keys:    map[int64]State{alice: {alice, c.alice, had[alice][c.alice]}, bob: {bob, c.bob, had[bob][c.bob]}},
			LeftOut: map[int64][]int64{host: c.leftOut},
		})
		assert.ElementsMatch(t, c.want, slices.Collect(maps.Keys(findings)), "%s: %v", name, findings)
	}
}

func TestALineThatWasCutShortIsLeftUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	require.NoError(t, os.WriteFile(path, []byte("1\n2"), 0o600))
	file, err := Open[int](path)
	require.NoError(t, err)
	defer file.Close()
	var read []int
	note := func(n int) { read = append(read, n) }
	require.NoError(t, file.CatchUp(note))
	require.NoError(t, file.Append(3))
	require.NoError(t, file.CatchUp(note))
	assert.Equal(t, []int{1, 23}, read)
}
