package ops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/page"
)

// maxNameLength keeps an actor or a target, in characters, within what an index can hold.
const maxNameLength = 256

// Audit records an entry. Whatever text a caller sent, it can be stored: bad input must not escape the audit.
func Audit(tx repo.Tx, entry ops.AuditEntry) error {
	entry.Actor, entry.Target = storable(entry.Actor, maxNameLength), storable(entry.Target, maxNameLength)
	details := make(map[string]string, len(entry.Details))
	for name, value := range entry.Details {
		details[name] = storable(value, api.MaxTextSize)
	}
	entry.Details = details
	return tx.Create(&entry).Error
}

// AuditRefusal records an attempt that was denied or refused.
func AuditRefusal(tx repo.Tx, entry ops.AuditEntry, refusal *api.Refusal) error {
	entry.Outcome = ops.Refused
	if refusal.Code == api.Code_FORBIDDEN {
		entry.Outcome = ops.Denied
	}
	details := map[string]string{"refusal": refusal.Error()}
	maps.Copy(details, entry.Details)
	entry.Details = details
	return Audit(tx, entry)
}

func storable(text string, length int) string {
	return strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.*s", length, text), "\x00", "\uFFFD"), "\uFFFD")
}

// An AuditFilter keeps the entries that match each field that is set.
type AuditFilter struct {
	Actor, Action string
	KeyID         int64
}

// ListAudit lists entries, newest first. With a prefix it searches targets, in their order, and each one's oldest first.
func ListAudit(ctx context.Context, from repo.Reader, filter AuditFilter, r page.Request) (page.Of[ops.AuditEntry], error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (page.Of[ops.AuditEntry], error) {
		refusal := cmp.Or(api.CheckText("actor", filter.Actor, api.MaxTextSize), api.CheckText("action", filter.Action, api.MaxTextSize))
		if refusal != nil {
			return page.Of[ops.AuditEntry]{}, refusal
		}
		query := db.Where(&ops.AuditEntry{Actor: filter.Actor, Action: filter.Action, KeyID: filter.KeyID})
		if r.Prefix != "" {
			return page.ByNameAndID(query, r, "target", "id", func(entry ops.AuditEntry) (string, int64) { return entry.Target, entry.ID })
		}
		if filter.KeyID == 0 { // whose entries are few
			query = db
			for _, by := range [][2]string{{"actor", filter.Actor}, {"action", filter.Action}} {
				if by[1] != "" {
					query = page.WhereEqual(query, by[0], by[1])
				}
			}
		}
		return page.NewestFirst(query, r, "id", func(entry ops.AuditEntry) int64 { return entry.ID })
	})
}

// AuditMessage converts an entry.
func AuditMessage(e ops.AuditEntry) *adminapi.AuditEntry {
	return &adminapi.AuditEntry{
		Id: e.ID, At: timestamppb.New(e.At), Actor: e.Actor, Channel: e.Channel, Action: e.Action,
		Target: e.Target, Key: e.KeyID, Outcome: string(e.Outcome), Details: e.Details,
	}
}
