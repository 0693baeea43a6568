package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
)

// addTakeoverFlags is for the commands that must get a character from its host.
func addTakeoverFlags(cmd *cobra.Command) func() *adminapi.Takeover {
	wait := cmd.Flags().Duration("wait", admin.DefaultWait, "how long its host has to save it and log it out")
	force := cmd.Flags().Bool("force", false, "after the wait, end its claim and lose what is unsaved")
	return func() *adminapi.Takeover { return &adminapi.Takeover{Wait: durationpb.New(*wait), Force: *force} }
}

func (a *app) characterRelocateCommand() *cobra.Command {
	cmd := taking("relocate NAME ZONE --at X,Y,Z", "Move a character, kicking it first if it is online", a.characterNames(false))
	at := cmd.Flags().Float64Slice("at", nil, "the `X,Y,Z` to put it at")
	facing := cmd.Flags().Float64("facing", 0, "the `direction` that it faces")
	takeover := addTakeoverFlags(cmd)
	return operate(a, cmd, characterTables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.CharacterSummary, error) {
		if len(*at) != 3 {
			return nil, errors.New("say where in the zone, with --at X,Y,Z")
		}
		position := &api.Position{Zone: args[1], X: (*at)[0], Y: (*at)[1], Z: (*at)[2], Facing: *facing}
		return c.RelocateCharacter(ctx, &adminapi.RelocateCharacterRequest{Character: args[0], Position: position, Takeover: takeover()})
	})
}

func (a *app) characterKickCommand() *cobra.Command {
	cmd := taking("kick NAME", "Tell a character's host to log it out", a.characterNames(false))
	reason := cmd.Flags().String("reason", "", "`text` for the host and the audit")
	takeover := addTakeoverFlags(cmd)
	cmd.Flags().Lookup("wait").DefValue = "only with --force: " + admin.DefaultWait.String()
	return operate(a, cmd, characterTables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.CharacterSummary, error) {
		request := &adminapi.KickCharacterRequest{Character: args[0], Reason: *reason}
		if how := takeover(); how.Force || cmd.Flags().Changed("wait") {
			request.Takeover = how
		}
		return c.KickCharacter(ctx, request)
	})
}

func (a *app) characterDeleteCommand() *cobra.Command {
	cmd := taking("delete NAME", "Delete a character, kicking it first if it is online", a.characterNames(false))
	takeover := addTakeoverFlags(cmd)
	return operate(a, cmd, characterTables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.CharacterSummary, error) {
		return c.RemoveCharacter(ctx, &adminapi.RemoveCharacterRequest{Character: args[0], Takeover: takeover()})
	})
}
