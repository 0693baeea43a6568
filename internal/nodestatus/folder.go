package nodestatus

import (
	"os"
	"path/filepath"
	"time"

	"google.golang.org/protobuf/proto"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/repo/ops"
)

const reportExt = ".report"

// A Folder holds the reports of one user's nodes on one machine.
type Folder string

func (f Folder) path(id string) string { return filepath.Join(string(f), id+reportExt) }

// write renames into place, so that a reader never sees half a report.
func (f Folder) write(report *adminapi.NodeReport) error {
	wire, err := proto.Marshal(report)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	draft := f.path(report.Id) + ".new"
	if err := os.WriteFile(draft, wire, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, f.path(report.Id))
}

func (f Folder) remove(id string) { _ = os.Remove(f.path(id)) } // or it expires

// Reports returns the reports that are in the folder, and removes those of nodes long dead.
func (f Folder) Reports() (reports []*adminapi.NodeReport) {
	entries, _ := os.ReadDir(string(f)) // There is no folder until a node has run.
	for _, entry := range entries {
		report := new(adminapi.NodeReport)
		wire, err := os.ReadFile(filepath.Join(string(f), entry.Name()))
		switch {
		case filepath.Ext(entry.Name()) != reportExt || err != nil || proto.Unmarshal(wire, report) != nil:
		case time.Since(report.ReportedAt.AsTime()) > ops.ReportLife:
			f.remove(report.Id)
		default:
			reports = append(reports, report)
		}
	}
	return reports
}
