package ops

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/repo"
)

// ReportLife is how long a node that has gone silent is still listed. It counts both ways, for a report made while the clock was ahead.
const ReportLife = time.Minute

// SaveReport stores what a node says of itself, and drops the reports that have outlived their nodes.
func SaveReport(tx repo.Tx, report *adminapi.NodeReport) error {
	wire, err := proto.Marshal(report)
	if err != nil {
		return err
	}
	return tx.Exec(`
		WITH gone AS (
			DELETE FROM ops.nodes WHERE id IN (
				SELECT id FROM ops.nodes WHERE id <> @id AND abs(extract(epoch FROM now() - reported_at)) > @life
				FOR UPDATE SKIP LOCKED))
		INSERT INTO ops.nodes (id, report, reported_at) VALUES (@id, @report, now())
		ON CONFLICT (id) DO UPDATE SET report = excluded.report, reported_at = excluded.reported_at`,
		map[string]any{"id": report.Id, "report": wire, "life": ReportLife.Seconds()}).Error
}

// DeleteReport removes the report of a node that is stopping.
func DeleteReport(tx repo.Tx, id string) error { return tx.Delete(&ops.Node{}, "id = ?", id).Error }

// Reports returns the latest report of each node.
func Reports(ctx context.Context, from repo.Reader) ([]*adminapi.NodeReport, error) {
	nodes, err := repo.Scan[[]ops.Node](ctx, from, `SELECT * FROM ops.nodes WHERE abs(extract(epoch FROM now() - reported_at)) <= ? ORDER BY id`, ReportLife.Seconds())
	if err != nil {
		return nil, err
	}
	reports := make([]*adminapi.NodeReport, len(nodes))
	for i, node := range nodes {
		reports[i] = new(adminapi.NodeReport)
		if err := proto.Unmarshal(node.Report, reports[i]); err != nil {
			return nil, err
		}
	}
	return reports, nil
}
