package ops

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/repo"
)

// A follower is connected for replication. Only a physical standby can take the primary's place.
type follower struct {
	Name    string
	Standby bool
}

// Standby says whether commits wait for a physical standby.
//
// PostgreSQL hides a follower's sync_state from an ordinary role, so this works it out from what
// any role sees: the setting, each follower's name, and whether it is connected to one database,
// as only a logical subscriber is.
func Standby(ctx context.Context, from repo.Reader) (*adminapi.StandbyStatus, error) {
	setting, err := repo.Scan[string](ctx, from, `SELECT current_setting('synchronous_standby_names')`)
	if err != nil {
		return nil, err
	}
	followers, err := repo.Scan[[]follower](ctx, from, `SELECT r.application_name AS name,
			a.datid IS NULL AND r.application_name NOT IN ('pg_receivewal', 'barman_receive_wal') AS standby
		FROM pg_stat_replication AS r JOIN pg_stat_activity AS a USING (pid)
		WHERE r.application_name <> 'pg_basebackup' ORDER BY name`)
	if err != nil {
		return nil, err
	}
	return judgeStandbys(setting, followers), nil
}

func judgeStandbys(setting string, followers []follower) *adminapi.StandbyStatus {
	needed, names := parseStandbyNames(setting)
	var standbys, others []string
	for _, f := range followers {
		switch {
		case !slices.ContainsFunc(names, func(name string) bool { return name == "*" || strings.EqualFold(name, f.Name) }):
		case f.Standby:
			standbys = append(standbys, f.Name)
		default:
			others = append(others, f.Name)
		}
	}
	status := func(state adminapi.StandbyStatus_State, format string, args ...any) *adminapi.StandbyStatus {
		return &adminapi.StandbyStatus{State: state, Summary: fmt.Sprintf(format, args...)}
	}
	switch connected := len(standbys) + len(others); {
	case len(names) == 0:
		return status(adminapi.StandbyStatus_NONE, "Commits wait for no standby.")
	case len(others) >= needed:
		return status(adminapi.StandbyStatus_BYPASSED, "Commits can be confirmed by what is no physical standby: %s. "+
			"Name only the standbys in synchronous_standby_names.", strings.Join(others, ", "))
	case connected < needed:
		return status(adminapi.StandbyStatus_MISSING, "Commits are held up: synchronous_standby_names is '%s', and %d of the %d needed are connected.",
			setting, connected, needed)
	}
	return status(adminapi.StandbyStatus_SYNCHRONOUS, "Commits wait for a physical standby: %s.", strings.Join(standbys, ", "))
}

var (
	countedNames = regexp.MustCompile(`(?is)^\s*(?:ANY|FIRST)?\s*(\d+)\s*\((.*)\)\s*$`)
	standbyName  = regexp.MustCompile(`"((?:[^"]|"")*)"|([^\s,]+)`)
)

// parseStandbyNames reads a setting that PostgreSQL has accepted, such as `a, b` or `ANY 2 (a, "b-1", c)`.
func parseStandbyNames(setting string) (needed int, names []string) {
	needed = 1
	if match := countedNames.FindStringSubmatch(setting); match != nil {
		needed, _ = strconv.Atoi(match[1]) // they are digits
		setting = match[2]
	}
	for _, match := range standbyName.FindAllStringSubmatch(setting, -1) {
		names = append(names, strings.ReplaceAll(match[1], `""`, `"`)+match[2])
	}
	return needed, names
}
