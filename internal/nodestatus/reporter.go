// Package nodestatus publishes a node's backlog, so that `nexus status` needs neither its address nor a key.
//
// A report goes to the database, where any machine can read it, and to a private file, where the
// node's own machine can read it while the database is down.
package nodestatus

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/ticks"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/ops"
	"github.com/nexus/nexus/writebehind"
)

const interval = time.Second

// A Reporter publishes the status of one node.
type Reporter struct {
	id, name string
	db       *repo.DB
	backlog  func() writebehind.Backlog
	totals   func() *adminapi.Totals
}

// New returns the reporter of the node that listens on an address.
func New(db *repo.DB, address string, backlog func() writebehind.Backlog, totals func() *adminapi.Totals) *Reporter {
	machine, _ := os.Hostname() // The address alone will do.
	return &Reporter{rand.Text(), strings.TrimSpace(machine + " " + address), db, backlog, totals}
}

// Report describes the node now.
func (r *Reporter) Report() *adminapi.NodeReport {
	backlog := r.backlog()
	report := &adminapi.NodeReport{Id: r.id, Name: r.name, ReportedAt: timestamppb.Now(), Totals: r.totals(), Backlog: &adminapi.Backlog{
		Sets: int64(backlog.Sets), Bytes: int64(backlog.Bytes),
		OldestAge: durationpb.New(backlog.OldestAge), RetryingSets: int64(backlog.RetryingSets),
	}}
	if err := r.db.Reachable(); err != nil {
		report.DatabaseError = err.Error()
	} else if backlog.Unavailable != nil {
		report.DatabaseError = backlog.Unavailable.Error()
	}
	for _, retry := range backlog.Retrying {
		report.Backlog.Retrying = append(report.Backlog.Retrying, &adminapi.Retrying{
			Keys: retry.Keys, Attempts: int64(retry.Attempts), Since: timestamppb.New(retry.Since), Error: retry.Err.Error(),
		})
	}
	return report
}

// Run publishes until ctx ends, and then removes its report. With no folder, it writes no file.
func (r *Reporter) Run(ctx context.Context, folder Folder, log *slog.Logger) {
	warn := func(err error) { log.Warn("cannot publish this node's status", "error", err) }
	// The file has a goroutine of its own, so that a database that hangs does not hold it up.
	var loops sync.WaitGroup
	defer loops.Wait()
	if folder != "" {
		loops.Go(func() {
			ticks.Repeat(ctx, interval, func() error { return folder.write(r.Report()) }, warn)
			folder.remove(r.id)
		})
	}
	ticks.Repeat(ctx, interval, func() error {
		return r.db.TransactOnce(ctx, func(tx repo.Tx) error { return ops.SaveReport(tx, r.Report()) })
	}, warn)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), interval)
	defer cancel()
	_ = r.db.TransactOnce(ctx, func(tx repo.Tx) error { return ops.DeleteReport(tx, r.id) }) // or it expires
}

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
