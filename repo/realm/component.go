package realm

import (
	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
)

func componentOf(row *realm.Component) *api.Component {
	if row.IsJSON {
		return &api.Component{Version: row.Version, Json: string(row.Data)}
	}
	return &api.Component{Version: row.Version, Data: row.Data}
}

func readRevisions(batch *pgx.Batch, facts *rules.Facts) {
	wanted := facts.Revisions.Wanted()
	if len(wanted) == 0 {
		return
	}
	ids, names := make([]int64, len(wanted)), make([]string, len(wanted))
	for i, of := range wanted {
		ids[i], names[i] = of.Key, of.Name
	}
	var n int64
	var row realm.Component
	each(batch, `SELECT n, version, is_json, data FROM unnest($1::bigint[], $2::text[]) WITH ORDINALITY AS u (key_id, name, n)
		CROSS JOIN LATERAL (SELECT version, is_json, data FROM realm.components WHERE (key_id, name) = (u.key_id, u.name) LIMIT 1) AS found`,
		[]any{ids, names}, []any{&n, &row.Version, &row.IsJSON, &row.Data},
		func() { facts.Revisions.Put(wanted[n-1], api.RevisionOf(componentOf(&row))) })
}

func addRevisions(snapshots ...*api.Snapshot) {
	for _, snapshot := range snapshots {
		for _, component := range snapshot.GetData().GetComponents() {
			if component.Revision == 0 { // reads of one key share its snapshot
				component.Revision = api.RevisionOf(component)
			}
		}
	}
}

// addComponentEffects completes answers that have been stored. A resend brings the components
// again, so no receipt need hold them, where they would take room and outlast an erasure.
func addComponentEffects(work Work, outcome Outcome) {
	work.GetTransfer().AddComponentsTo(outcome.Answer.GetEffects())
	for i, answer := range outcome.Reply.GetAnswers() {
		work.Round.Requests[i].GetTransfer().AddComponentsTo(answer.Effects)
	}
}
