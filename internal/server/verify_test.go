package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo/recovery"
)

func TestVerifyNamesEachKindOfDamage(t *testing.T) {
	for check, damage := range map[string]string{
		"item with no holder":                 `UPDATE realm.items SET holder_id = 1 WHERE NOT bystander(id)`,
		"item stored twice":                   `ALTER TABLE realm.items DROP CONSTRAINT items_pkey; INSERT INTO realm.items SELECT * FROM realm.items WHERE slot IS NULL AND NOT bystander(id)`,
		"item with two holders":               `UPDATE realm.items SET holder_id = (SELECT max(id) FROM realm.guilds) WHERE definition = 'gem'`,
		"orphan":                              `DELETE FROM realm.items WHERE definition = 'bag'`,
		"container cycle or nesting too deep": `UPDATE realm.items SET parent_id = id + 1 WHERE definition = 'bag'`,
		"two items in one slot":               `ALTER TABLE realm.items DROP CONSTRAINT items_holder_id_parent_id_slot_key; UPDATE realm.items SET parent_id = 0, slot = 'a' WHERE NOT bystander(id)`,
		"empty stack":                         `ALTER TABLE realm.items DROP CONSTRAINT items_count_check; UPDATE realm.items SET count = 0 WHERE NOT bystander(id)`,
		"wrong item count":                    `DELETE FROM realm.items WHERE definition = 'gem'`,
		"wrong size":                          `UPDATE realm.items SET properties = 'flawless' WHERE definition = 'gem'`,
		"negative balance":                    `ALTER TABLE realm.keys DROP CONSTRAINT keys_amounts_check; UPDATE realm.keys SET amounts[1] = -1 WHERE kind = 'character' AND NOT bystander(id)`,
		"stranded parcel":                     `UPDATE realm.parcels SET recipient_id = 1 WHERE NOT bystander(id)`,
		"wrong escrow":                        `UPDATE realm.parcels SET least_bid = 1, bid = 5, bidder_id = recipient_id WHERE NOT bystander(id)`,
		"stranded bid":                        `UPDATE realm.parcels SET least_bid = 1, bid = 5, bidder_id = 1 WHERE NOT bystander(id)`,
		"stranded plot":                       `UPDATE realm.keys SET kind = 'deleted character' WHERE kind = 'character' AND NOT bystander(id)`,
		"stranded guild":                      `DELETE FROM realm.guild_members WHERE NOT bystander(character_id)`,
	} {
		t.Run(check, func(t *testing.T) {
			t.Parallel()
			r := join(t, servertest.Start(t))
			bag := r.item("bag", "", 1)
			alice := r.character(having(1, bag, r.inside(bag, "gem", "")))
			r.guild(alice)
			r.plot(alice)
			r.post(&api.SendParcel{Recipient: alice})
			assert.Empty(t, must(recovery.Verify(t.Context(), r.node.DB))(t))

			r.exec(damage)
			var found []string
			for _, fault := range must(recovery.Verify(t.Context(), r.node.DB))(t) {
				found = append(found, fault.Check)
			}
			assert.Contains(t, found, check)
		})
	}
}
