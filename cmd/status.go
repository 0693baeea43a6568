package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/spf13/cobra"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/nodestatus"
	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/internal/postgres"
)

func (a *app) statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status [HOST-PREFIX]", Short: "Show the database, the hosts, who is online and each node's backlog"}
	request := searching(cmd)
	node := cmd.Flags().String("node", "", "ask the node at this `URL` instead of the database, with the key in NEXUS_API_KEY")
	addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		var status *adminapi.RealmStatus
		if *node != "" {
			status, err = statusFromNode(cmd.Context(), *node, request)
		} else {
			status, err = a.status(cmd.Context(), request)
		}
		if err != nil {
			return err
		}
		if err := show(cmd, status, statusTables(status)...); err != nil || status.DatabaseError == "" {
			return err
		}
		return errors.New("the database cannot be read, or takes no writes")
	}
	return cmd
}

// status falls back on the reports of this machine's nodes when the database cannot be read.
func (a *app) status(ctx context.Context, request *adminapi.PageRequest) (status *adminapi.RealmStatus, err error) {
	if _, err := a.connectionString(); err != nil {
		return nil, err
	}
	err = a.withCommands(ctx, func(ctx context.Context, c *admin.Commands) error {
		status, err = c.GetStatus(ctx, request)
		return err
	})
	if api.RefusalOf(err) != nil {
		return nil, err
	}
	if err != nil {
		status = &adminapi.RealmStatus{DatabaseError: err.Error()}
	}
	if status.DatabaseError != "" {
		status.Nodes = reportFolder().Reports()
	}
	return status, nil
}

// reportFolder is empty for a user with no home, whose nodes then report only to the database.
func reportFolder() nodestatus.Folder {
	folder, _ := postgres.InHome("nodes")
	return nodestatus.Folder(folder)
}

func statusFromNode(ctx context.Context, url string, request *adminapi.PageRequest) (*adminapi.RealmStatus, error) {
	key := os.Getenv("NEXUS_API_KEY")
	if key == "" || !strings.Contains(url, "://") {
		return nil, errors.New("--node needs a URL such as http://127.0.0.1:7450, and a key with the scope moderate or admin in NEXUS_API_KEY")
	}
	ctx, call := connect.NewClientContext(ctx)
	call.RequestHeader().Set("Authorization", "Bearer "+key)
	client := connect.NewClient(connecthttp.NewTransport(&http.Client{Timeout: 10 * time.Second}, url))
	return adminapi.NewAdminServiceClient(client).GetStatus(ctx, request)
}

func statusTables(status *adminapi.RealmStatus) []output.Table {
	tables := []output.Table{{{"Database", "unreachable: " + status.DatabaseError}}}
	if status.DatabaseError == "" {
		tables[0] = output.Table{{"Database", "reachable"}, {"Live hosts", number(status.LiveHosts)}, {"Players online", number(status.PlayersOnline)}}
	}
	if status.Standby != nil {
		tables[0] = append(tables[0], []string{"Standby", status.Standby.Summary})
	}
	if status.AccountsStandby != nil {
		tables[0] = append(tables[0], []string{"Accounts' standby", status.AccountsStandby.Summary})
	}
	if len(status.Hosts) > 0 {
		tables = append(tables, hostTable(status.Hosts))
	}
	if len(status.Nodes) == 0 {
		return append(tables, output.Line("No node has reported in the last minute."))
	}
	return append(tables, backlogTables(status.Nodes)...)
}

func backlogTables(nodes []*adminapi.NodeReport) []output.Table {
	backlogs := output.Table{{"NODE", "BACKLOG", "BYTES", "OLDEST", "RETRYING", "REPORTED", "DATABASE"}}
	retries := output.Table{{"RETRYING KEYS", "NODE", "ATTEMPTS", "SINCE", "LAST ERROR"}}
	for _, node := range nodes {
		b := node.Backlog
		backlogs = append(backlogs, []string{
			node.Name, number(b.Sets), number(b.Bytes), b.OldestAge.AsDuration().Round(time.Millisecond).String(), number(b.RetryingSets),
			fmt.Sprint(time.Since(node.ReportedAt.AsTime()).Round(time.Second), " ago"), cmp.Or(node.DatabaseError, "reachable"),
		})
		for _, retry := range b.Retrying {
			keys := strings.Join(each(retry.Keys, number[int64]), ",")
			retries = append(retries, []string{keys, node.Name, number(retry.Attempts), output.Time(retry.Since), retry.Error})
		}
	}
	if len(retries) == 1 {
		return []output.Table{backlogs}
	}
	return []output.Table{backlogs, retries}
}
