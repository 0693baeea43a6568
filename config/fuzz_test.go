package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzFileIsRefusedOrGivesSettingsThatCanServe(f *testing.F) {
	f.Add("listen: 127.0.0.1:1\nhosts:\n  lease: 2s\n")
	f.Add("persistence: {save_workers: 3, id_block_size: 0x10, drain_timeout: 1m}\nlog_level: warn\n")
	f.Add("characters: &a {slots: 1e2, name_spaces: no}\ntls: *a\n")
	path := filepath.Join(f.TempDir(), "nexus.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		if c, err := Load(path); err == nil {
			require.Positive(t, min(c.Persistence.SaveWorkers, c.Persistence.LoadWorkers, c.Persistence.IDBlockSize, c.Characters.Slots))
			require.Positive(t, c.Hosts.Lease)
			require.LessOrEqual(t, c.Characters.NameMinLength, c.Characters.NameMaxLength)
		}
	})
}
