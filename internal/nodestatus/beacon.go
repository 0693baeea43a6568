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
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/ops"
	"github.com/nexus/nexus/writebehind"
)

const interval = time.Second

// A Beacon speaks for one node.
type Beacon struct {
	id, name string
	db       *repo.DB
	backlog  func() writebehind.Backlog
	totals   func() *adminapi.Totals
}

// New returns the beacon of the node that listens on an address.
func New(db *repo.DB, address string, backlog func() writebehind.Backlog, totals func() *adminapi.Totals) *Beacon {
	machine, _ := os.Hostname() // The address alone will do.
	return &Beacon{rand.Text(), strings.TrimSpace(machine + " " + address), db, backlog, totals}
}

// Report describes the node now.
func (b *Beacon) Report() *adminapi.NodeReport {
	backlog := b.backlog()
	report := &adminapi.NodeReport{Id: b.id, Name: b.name, ReportedAt: timestamppb.Now(), Totals: b.totals(), Backlog: &adminapi.Backlog{
		Sets: int64(backlog.Sets), Bytes: int64(backlog.Bytes),
		OldestAge: durationpb.New(backlog.OldestAge), RetryingSets: int64(backlog.RetryingSets),
	}}
	if err := b.db.Reachable(); err != nil {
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

// Run publishes until ctx ends, and then withdraws. With no folder, it writes no file.
func (b *Beacon) Run(ctx context.Context, folder Folder, log *slog.Logger) {
	// Apart, so that a database that hangs does not hold up the file.
	var loops sync.WaitGroup
	defer loops.Wait()
	if folder != "" {
		loops.Go(func() {
			repeat(ctx, log, func() error { return folder.write(b.Report()) })
			folder.remove(b.id)
		})
	}
	repeat(ctx, log, func() error {
		return b.db.TransactOnce(ctx, func(tx repo.Tx) error { return ops.Report(tx, b.Report()) })
	})
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), interval)
	defer cancel()
	_ = b.db.TransactOnce(ctx, func(tx repo.Tx) error { return ops.Withdraw(tx, b.id) }) // or it expires
}

// repeat warns once for each run of failures.
func repeat(ctx context.Context, log *slog.Logger, publish func() error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		err := publish()
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("cannot publish this node's status", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
