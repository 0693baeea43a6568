package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/console"
)

func TestExportsDownloadAsFiles(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	gm, character, account := r.signIn("gm"), &adminapi.CharacterFile{}, &adminapi.AccountFile{}
	page := gm.post(at("characters", r.hero, "export"))
	assert.Equal(t, fmt.Sprintf("attachment; filename=character-%d.json", r.hero), page.header.Get("Content-Disposition"))
	require.NoError(t, protojson.Unmarshal([]byte(page.html), character))
	assert.Len(t, character.Data.Items, 3)

	assert.Equal(t, http.StatusForbidden, gm.post(at("accounts", r.alice, "export")).status)
	require.NoError(t, protojson.Unmarshal([]byte(r.signIn("root").post(at("accounts", r.alice, "export")).html), account))
	assert.Equal(t, "alice@example.com", account.Account.Email)
}

func TestErasingNeedsAnotherAdministratorWhoTypesTheLogin(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	root, erase := r.signIn("root"), at("accounts", r.alice, "erase")
	assert.Equal(t, http.StatusForbidden, r.signIn("gm").post(erase, "login", "alice").status)
	assert.Equal(t, http.StatusForbidden, root.post(at("accounts", r.root, "erase"), "login", "root").status)
	assert.Equal(t, http.StatusUnprocessableEntity, root.post(erase, "login", "bob").status)
	require.Equal(t, http.StatusOK, root.get(at("characters", r.hero)).status)

	page := root.post(erase, "login", "Alice")
	assert.Equal(t, console.Root+"accounts", page.path)
	assert.Contains(t, page.html, "has been erased")
	assert.Equal(t, http.StatusNotFound, root.get(at("characters", r.hero)).status)
	assert.Contains(t, root.get(at("items", r.sword)).html, "the account was erased")
}

func TestAnErasureThatFailsHalfwaySaysSoAndIsFinished(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	root := r.signIn("root")
	r.sql(`CREATE FUNCTION realm.busy() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE lock_not_available; END $$`)
	r.sql(`CREATE TRIGGER busy BEFORE DELETE ON realm.items EXECUTE FUNCTION realm.busy()`)
	assert.Contains(t, root.post(at("accounts", r.alice, "erase"), "login", "alice").html, "The account is erased, but not yet its characters")

	r.sql(`CREATE OR REPLACE FUNCTION realm.busy() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NULL; END $$`)
	require.Eventually(t, func() bool { return root.get(at("keys", r.hero)).status == http.StatusNotFound }, patience, glance)
}
