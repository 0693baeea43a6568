package privacy

import (
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/account"
	opsmodel "github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/history"
	"github.com/nexus/nexus/repo/ops"
	"github.com/nexus/nexus/repo/reports"
)

const fileFormat = "nexus.account.v1"

// Export reads all that is stored about an account. It takes no lock, so each key is as of a moment of its own.
func (p People) Export(ctx context.Context, record accounts.Record) (*adminapi.AccountFile, error) {
	file := &adminapi.AccountFile{Format: fileFormat, ExportedAt: timestamppb.Now()}
	own, err := KeysOf(ctx, p.db, record.ID)
	if err != nil {
		return nil, err
	}
	parcels, err := repo.Read(ctx, p.db, func(db *gorm.DB) ([]int64, error) { return parcelsOf(db, own.Characters) })
	if err != nil {
		return nil, err
	}
	keys := slices.Concat(models.Array[int64]{record.ID, api.VaultKey(record.ID)}, own.all(), parcels)
	for _, key := range keys {
		if err := p.exportKey(ctx, file, key); err != nil {
			return nil, err
		}
	}
	for _, db := range p.databases() {
		if err := exportLogs(ctx, db, file, record.Account, keys); err != nil {
			return nil, err
		}
	}
	return file, p.db.Accounts().Read(ctx, func(db *gorm.DB) error { return exportAccount(db, file, record) })
}

func (p People) exportKey(ctx context.Context, file *adminapi.AccountFile, key int64) error {
	snapshot, err := p.store.Snapshot(ctx, key)
	switch snapshot.GetAbout().(type) { // none, if it has ended meanwhile
	case *api.Snapshot_Account:
		file.Wallet = snapshot
	case *api.Snapshot_Vault:
		file.Vault = snapshot
	case *api.Snapshot_Guild:
		file.Guilds = append(file.Guilds, snapshot)
	case *api.Snapshot_Plot:
		file.Plots = append(file.Plots, snapshot)
	case *api.Snapshot_Parcel:
		file.Parcels = append(file.Parcels, snapshot)
	case *api.Snapshot_Character:
		character := &adminapi.CharacterRecord{Snapshot: snapshot}
		if file.Characters = append(file.Characters, character); err == nil {
			err = p.exportHistory(ctx, character)
		}
	}
	return err
}

func (p People) exportHistory(ctx context.Context, character *adminapi.CharacterRecord) error {
	summary, err := reports.GetCharacter(ctx, p.db, character.Snapshot.Key)
	if err != nil {
		return err
	}
	points, err := p.store.History.All(ctx, p.db, summary.ID)
	character.DeletedAt, character.History = api.OptionalTime(summary.DeletedAt), make([]*adminapi.PointRecord, len(points))
	for i := 0; i < len(points) && err == nil; i++ {
		character.History[i] = &adminapi.PointRecord{Point: points[i].Message()}
		character.History[i].Data, err = points[i].Decode()
	}
	return err
}

// exportLogs adds one database's ledger and audit.
func exportLogs(ctx context.Context, db *repo.DB, file *adminapi.AccountFile, a account.Account, keys models.Array[int64]) error {
	var moves []realm.LedgerEntry
	var entries []opsmodel.AuditEntry
	err := db.Read(ctx, func(db *gorm.DB) error {
		if err := movesOf(db, keys).Order("id + 0").Find(&moves).Error; err != nil { // the sum keeps the planner off the primary key
			return err
		}
		return db.Raw(`SELECT * FROM ops.audit WHERE key_id = ANY (@keys) AND key_id <> 0 OR actor = @login AND channel = 'console'
			OR key_id = 0 AND outcome <> 'done' AND target = ANY (@logins) OR `+refusedForOwner+` ORDER BY id + 0`,
			map[string]any{
				"keys": keys, "login": a.Login(), "logins": models.Array[string](loginsOf(a)),
				"reference": api.Reference(a.ID), "namingOwner": action.Owner.Actions(),
			}).Scan(&entries).Error
	})
	for _, move := range moves {
		file.Ledger = append(file.Ledger, history.LedgerLine(move))
	}
	for _, entry := range entries {
		if entry.Actor == a.Login() && !slices.Contains(keys, entry.KeyID) { // the rest is about someone else
			entry.Target, entry.KeyID, entry.Details = "", 0, nil
		}
		file.Audit = append(file.Audit, ops.AuditMessage(entry))
	}
	return err
}

func exportAccount(db *gorm.DB, file *adminapi.AccountFile, record accounts.Record) error {
	var purchases []account.Purchase
	err := inTurn(
		func() error { return db.Order("id").Find(&record.Suspensions, "account_id = ?", record.ID).Error },
		func() error { return db.Order("operation").Find(&purchases, "account_id = ?", record.ID).Error },
	)
	file.Account, file.Purchases = record.Message(), make([]*api.PurchaseRequest, len(purchases))
	for i := 0; i < len(purchases) && err == nil; i++ {
		file.Purchases[i] = &api.PurchaseRequest{}
		err = file.Purchases[i].UnmarshalVT(purchases[i].Request)
	}
	return err
}
