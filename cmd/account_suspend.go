package cmd

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
)

func (a *app) accountSuspendCommand() *cobra.Command {
	cmd := taking("suspend LOGIN --for 72h|forever --reason TEXT", "Bar an account for a time, and kick it", a.logins())
	length := cmd.Flags().String("for", "", "a `duration` such as 90m, 72h or 30d, or forever")
	until := cmd.Flags().String("until", "", "the `time` when it ends, instead of --for")
	from := cmd.Flags().String("from", "", "the `time` when it starts (default now)")
	reason := cmd.Flags().String("reason", "", "`text` for the player and the audit")
	cmd.MarkFlagsMutuallyExclusive("for", "until")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("for", oneOf([]string{"1h", "24h", "72h", "7d", "30d", "forever"})))

	return operate(a, cmd, accountTables, func(ctx context.Context, c *admin.Commands, args []string) (_ *api.Account, err error) {
		request := &adminapi.SuspendAccountRequest{Account: args[0], Reason: *reason}
		if *from != "" {
			if request.StartsAt, err = parseTime("--from", *from); err != nil {
				return nil, err
			}
		}
		switch {
		case *length == "forever":
			request.End = &adminapi.SuspendAccountRequest_Forever{Forever: true}
		case *length != "":
			end := new(adminapi.SuspendAccountRequest_Duration)
			end.Duration, err = parseLength(*length)
			request.End = end
		case *until != "":
			end := new(adminapi.SuspendAccountRequest_Until)
			end.Until, err = parseTime("--until", *until)
			request.End = end
		default:
			err = errors.New("say how long, with --for 72h, --for forever or --until TIME")
		}
		if err != nil {
			return nil, err
		}
		return c.SuspendAccount(ctx, request)
	})
}

func parseLength(text string) (*durationpb.Duration, error) {
	if digits, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(digits, 10, 32); err == nil {
			return &durationpb.Duration{Seconds: int64(days) * 24 * 60 * 60}, nil
		}
	}
	length, err := time.ParseDuration(text)
	if err != nil {
		return nil, errors.New("--for must be a duration such as 90m, 72h or 30d, or forever")
	}
	return durationpb.New(length), nil
}

// parseTime takes a date alone as midnight in UTC, the zone that nexus prints times in.
func parseTime(flag, text string) (*timestamppb.Timestamp, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return timestamppb.New(parsed), nil
		}
	}
	return nil, fmt.Errorf("%s must be a date or a time, such as 2030-01-31 or 2030-01-31T18:00:00Z", flag)
}
