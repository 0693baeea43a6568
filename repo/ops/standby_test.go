package ops

import (
	"testing"

	"github.com/stretchr/testify/assert"

	adminapi "github.com/nexus/nexus/api/admin"
)

func TestCommitsAreSafeOnlyIfTheyCannotDoWithoutAPhysicalStandby(t *testing.T) {
	followers := []follower{{"db2", true}, {`db "3", east`, true}, {"reports", false}}
	for setting, want := range map[string]adminapi.StandbyStatus_State{
		``:                            adminapi.StandbyStatus_NONE,
		`DB2`:                         adminapi.StandbyStatus_SYNCHRONOUS,
		`db9,db2`:                     adminapi.StandbyStatus_SYNCHRONOUS,
		`any 2(db2,"db ""3"", east")`: adminapi.StandbyStatus_SYNCHRONOUS,
		`ANY 2 (*)`:                   adminapi.StandbyStatus_SYNCHRONOUS,
		`*`:                           adminapi.StandbyStatus_BYPASSED,
		`"*"`:                         adminapi.StandbyStatus_BYPASSED,
		`FIRST 1 (db2, reports)`:      adminapi.StandbyStatus_BYPASSED,
		`db9`:                         adminapi.StandbyStatus_MISSING,
		`2 (db2, db9)`:                adminapi.StandbyStatus_MISSING,
	} {
		assert.Equal(t, want, judgeStandbys(setting, followers).State, setting)
	}
}
