package rules_test

import (
	"github.com/cockroachdb/datadriven"
	"github.com/google/uuid"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/internal/rules/restore"
)

// A point is a character as it once was.
type point struct {
	character int64
	data      *api.Data
	ledger    int       // how long the ledger was
	before    uuid.UUID // the restore that followed, if any
}

// operate plays the commands that no request can make.
func (s *scenario) operate(d *datadriven.TestData, args []string) {
	w, before, operation := rules.New(s.memory, s.options, 1), s.tables, api.NewOperation()
	w.Begin(operation)
	args = append(args, "")
	var refusal *api.Refusal
	switch d.Cmd {
	case "point":
		character := s.id(args[1])
		s.points[args[0]] = point{character: character, data: s.data(character), ledger: len(s.Ledger)}
	case "restore":
		refusal = s.restore(w, operation, s.points[args[0]], args[1] == "drop-gains")
	case "undelete":
		refusal = w.Undelete(s.id(args[0]), args[1])
	case "relocate":
		refusal = w.Relocate(s.id(args[0]), &api.Position{Zone: args[1]})
	case "kick":
		s.printf("online: %t", w.Kick(s.id(args[0]), "asked"))
	case "evict":
		w.Evict(s.id(args[0]), "asked")
	case "expire":
		refusal = w.ExpireParcel(s.id(args[0]))
	case "announce":
		refusal = w.AnnounceParcel(s.id(args[0]))
	case "erase": // a character, and the parcels that it has to do with
		characters := []int64{s.id(args[0])}
		var parcels []int64
		for _, name := range args[1 : len(args)-1] {
			parcels = append(parcels, s.id(name))
		}
		parcels, refusal = w.DivideParcels(characters, parcels, "erased")
		w.Erase(append(characters, parcels...), "erased")
	case "import":
		var id int64
		if id, refusal = w.Import(&api.CreateCharacterRequest{Account: 4, Name: args[0], Data: s.parseData(d.Input)}, "imported"); refusal == nil {
			s.bind(args[0], id)
		}
	default:
		d.Fatalf(s.t, "unknown command %q", d.Cmd)
	}
	if refusal != nil {
		s.out = []string{describe(refusal)}
		return
	}
	s.commit(w)
	s.printLog(before)
}

// restore also saves the point "undo".
func (s *scenario) restore(w *rules.Workspace, operation uuid.UUID, to point, dropGains bool) *api.Refusal {
	facts := restore.Facts{
		Character: to.character, Then: to.data, Now: s.data(to.character), Holders: map[int64]int64{}, Undoes: to.before, DropGains: dropGains,
	}
	s.points["undo"] = point{to.character, facts.Now, len(s.Ledger), operation}
	for _, item := range to.data.Items {
		if row := s.Items[item.Id]; row != nil {
			facts.Holders[item.Id] = row.HolderID
		}
	}
	// A restore reads only the character's own moves.
	for _, move := range s.Ledger[to.ledger:] {
		if move.SourceID == to.character || move.TargetID == to.character {
			facts.Moves = append(facts.Moves, *move)
		}
	}
	plan := restore.Decide(facts)
	list := func(verb string, all []*adminapi.Goods) {
		for _, goods := range all {
			s.printf("%s %d %s%s%s", verb, goods.Amount, goods.Asset, ifSet("to", goods.WentTo), ifSet("note:", goods.Note))
		}
	}
	list("returned", plan.Returned)
	list("withheld", plan.Withheld)
	list("kept", plan.Kept)
	list("removed", plan.Removed)
	for _, difference := range plan.Reverted {
		s.printf("reverted %s from %q to %q", difference.Subject, difference.Before, difference.After)
	}
	return w.Correct(to.character, plan.Change, restore.Reason(1, "asked"))
}
