package ops

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nexus/nexus/api"
)

func TestCommitsAreSafeOnlyIfTheyCannotDoWithoutAPhysicalStandby(t *testing.T) {
	followers := []follower{{"db2", true}, {`db "3", east`, true}, {"reports", false}}
	for setting, want := range map[string]api.StandbyStatus_State{
		``:                            api.StandbyStatus_NONE,
		`DB2`:                         api.StandbyStatus_SYNCHRONOUS,
		`db9,db2`:                     api.StandbyStatus_SYNCHRONOUS,
		`any 2(db2,"db ""3"", east")`: api.StandbyStatus_SYNCHRONOUS,
		`ANY 2 (*)`:                   api.StandbyStatus_SYNCHRONOUS,
		`*`:                           api.StandbyStatus_BYPASSED,
		`"*"`:                         api.StandbyStatus_BYPASSED,
		`FIRST 1 (db2, reports)`:      api.StandbyStatus_BYPASSED,
		`db9`:                         api.StandbyStatus_MISSING,
		`2 (db2, db9)`:                api.StandbyStatus_MISSING,
	} {
		assert.Equal(t, want, judgeStandbys(setting, followers).State, setting)
	}
}
