package config

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain keeps a developer's own settings out of the tests.
func TestMain(m *testing.M) {
	for _, setting := range new(Config).settings() {
		_ = os.Unsetenv(variable(setting.key))
	}
	m.Run()
}

func loadYAML(t *testing.T, content string) (Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("nexus.yaml", []byte(content), 0o600))
	return Load("")
}

func TestNoFileAndNoEnvironmentGiveTheDefaults(t *testing.T) {
	t.Chdir(t.TempDir())
	c, err := Load("")
	require.NoError(t, err)
	assert.Equal(t, Default(), c)
}

func TestNamedFileMustExist(t *testing.T) {
	_, err := Load(filepath.Join(t.TempDir(), "realm.yaml"))
	require.ErrorIs(t, err, os.ErrNotExist)
	assert.ErrorContains(t, err, "realm.yaml")
}

func TestEveryKeyReachesItsFieldFromTheFileAndFromTheEnvironment(t *testing.T) {
	values := map[string]string{
		"listen": "localhost:1", "trusted_network": "yes", "log_level": "WARN",
		"tls.cert_file": "cert.pem", "tls.key_file": "key.pem",
		"persistence.connection_string": "dbname=realm", "persistence.account_connection_string": "dbname=accounts",
		"persistence.save_workers": "3", "persistence.load_workers": "4", "persistence.id_block_size": "1000000",
		"persistence.drain_timeout": "6s", "persistence.receipt_retention": "1m", "persistence.ledger_retention": "0",
		"persistence.history_retention": "2h", "hosts.lease": "200ms", "scenes.load_timeout": "1s",
		"characters.slots": "7", "characters.name_spaces": "false", "characters.one_online": "false",
		"characters.name_min_length": "9", "characters.name_max_length": "64",
	}
	want := Config{
		Listen: "localhost:1", TrustedNetwork: true, LogLevel: slog.LevelWarn,
		TLS: TLS{CertFile: "cert.pem", KeyFile: "key.pem"},
		Persistence: Persistence{
			ConnectionString: "dbname=realm", AccountConnectionString: "dbname=accounts",
			SaveWorkers: 3, LoadWorkers: 4, IDBlockSize: 1_000_000,
			DrainTimeout: 6 * time.Second, ReceiptRetention: time.Minute, LedgerRetention: 0, HistoryRetention: 2 * time.Hour,
		},
		Hosts:      Hosts{Lease: 200 * time.Millisecond},
		Scenes:     Scenes{LoadTimeout: time.Second},
		Characters: Characters{Slots: 7, NameMinLength: 9, NameMaxLength: 64, NameSpaces: false},
	}

	var file strings.Builder
	for key, value := range values {
		file.WriteString(key + ": " + value + "\n")
	}
	fromFile, err := loadYAML(t, file.String())
	require.NoError(t, err)
	assert.Equal(t, want, fromFile)

	for key, value := range values {
		t.Setenv(variable(key), value)
	}
	fromEnvironment, err := loadYAML(t, "")
	require.NoError(t, err)
	assert.Equal(t, want, fromEnvironment)
}

func TestEnvironmentOverridesTheFileKeyByKey(t *testing.T) {
	t.Setenv("NEXUS_PERSISTENCE_SAVE_WORKERS", "5")
	t.Setenv("NEXUS_PERSISTENCE_LOAD_WORKERS", "")
	t.Setenv("NEXUS_API_KEY", "not a setting")
	c, err := loadYAML(t, "tls:\npersistence:\n  save_workers: 3\n  load_workers: 4\n  id_block_size:\n")
	require.NoError(t, err)

	want := Default()
	want.Persistence.SaveWorkers, want.Persistence.LoadWorkers = 5, 4
	assert.Equal(t, want, c)
}

func TestFileSavedOnWindowsReadsTheSame(t *testing.T) {
	c, err := loadYAML(t, "\ufeffCharacters:\r\n  Slots: 3\r\n")
	require.NoError(t, err)
	assert.Equal(t, 3, c.Characters.Slots)
}

func TestMistakeInTheFileIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"lisen: localhost:1":                       "nexus.yaml: unknown key lisen",
		"hosts: {leese: }":                         "unknown key hosts.leese",
		"hosts: 15s":                               "hosts must hold indented lines",
		"hosts: {lease: 30}":                       "hosts.lease must be a duration with a unit",
		"hosts: {lease: 199ms}":                    "hosts.lease must be at least 200ms",
		"persistence: {ledger_retention: -1h}":     "persistence.ledger_retention must be at least 0s",
		"persistence: {save_workers: 0}":           "persistence.save_workers must be a whole number from 1 to 256",
		"persistence: {save_workers: 2.9}":         "persistence.save_workers must be a whole number",
		"persistence: {save_workers: true}":        "persistence.save_workers must be a whole number",
		"characters: {name_max_length: 65}":        "characters.name_max_length must be a whole number from 1 to 64",
		"characters: {name_min_length: 33}":        "characters.name_min_length (33) must not exceed",
		"tls: {cert_file: cert.pem}":               "tls.cert_file and tls.key_file must be set together",
		"trusted_network: maybe":                   "trusted_network must be true or false",
		"log_level: loud":                          "log_level must be debug, info, warn or error",
		"listen: 7450":                             "listen must be a host and a port",
		"listen: localhost:65536":                  "listen must be a host and a port",
		"listen: [localhost:1]":                    "listen must be a single value",
		"listen: localhost:1\nlisten: localhost:2": "line 2",
		"hosts:\n\tlease: 1s":                      "no tabs",
		"log_level:\u00a0warn":                     "no-break spaces",
	} {
		_, err := loadYAML(t, content)
		assert.ErrorContains(t, err, want, "%q", content)
	}
}

func TestAllMistakesInTheEnvironmentAreNamedAtOnce(t *testing.T) {
	t.Setenv("NEXUS_PERSISTENCE_SAVEWORKERS", "2")
	t.Setenv("NEXUS_TLS", "true")
	t.Setenv("NEXUS_HOSTS_LEASE", "15")
	_, err := loadYAML(t, "")
	assert.ErrorContains(t, err, "unknown environment variable NEXUS_PERSISTENCE_SAVEWORKERS")
	assert.ErrorContains(t, err, "unknown environment variable NEXUS_TLS")
	assert.ErrorContains(t, err, "NEXUS_HOSTS_LEASE: hosts.lease must be a duration")
}

func TestErrorsNeverQuoteAPassword(t *testing.T) {
	const url = "postgres://nexus:hunter2@localhost/realm"
	for _, content := range []string{
		"hunter2",
		url,
		"listen: " + url,
		"log_level: " + url,
		"persistence: " + url,
		"persistence:\n  connection_string:" + url,
		"persistence: {connection_string:" + url + "}",
		"persistence: {connection_strin: '" + url + "'}",
		"persistence: {connection_string: ['" + url + "']}",
		"persistence: {connection_string: {{" + url + "}}}",
		"persistence: {connection_string: !!int '" + url + "'}",
		"persistence: {save_workers: '" + url + "'}",
		"persistence: {password: *hunter2}",
	} {
		_, err := loadYAML(t, content)
		require.Error(t, err, "%q", content)
		assert.NotContains(t, err.Error(), "hunter2", "%q", content)
	}
}
