package realm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/realm"
)

func TestNamesAreLookedUpByTheirIndexInATableWithoutStatistics(t *testing.T) {
	t.Parallel()
	db := repotest.New(t).Gorm(t.Context())
	require.NoError(t, db.Exec(`ALTER TABLE realm.characters SET (autovacuum_enabled = false)`).Error)
	var keys []realm.Key
	var rows []realm.Character
	var names models.Array[string]
	for id := int64(1); id <= 500; id++ {
		names = append(names, fmt.Sprint("Hero", id))
		keys = append(keys, realm.Key{ID: id, AccountID: id, Kind: realm.KindCharacter})
		rows = append(rows, realm.Character{ID: id, AccountID: id, Name: names[id-1]})
	}
	require.NoError(t, db.Create(keys).Error)
	require.NoError(t, db.Create(rows).Error)

	var plan []string
	require.NoError(t, db.Raw(`EXPLAIN `+findNames, names).Scan(&plan).Error)
	assert.Regexp(t, `Index Scan using characters_name .*\n *Index Cond: \(name `, strings.Join(plan, "\n"))
}
