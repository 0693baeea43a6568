// Package config holds every setting of nexus, with its default and its bounds, and
// reads them from a YAML file and the environment.
package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"
)

// Config is the whole configuration of a nexus process.
type Config struct {
	// Listen is the host and port of the API.
	Listen string
	// TrustedNetwork allows Listen to go beyond loopback without TLS.
	TrustedNetwork bool
	TLS            TLS
	LogLevel       slog.Level
	Persistence    Persistence
	Hosts          Hosts
	Scenes         Scenes
	Characters     Characters
}

// TLS names the server's certificate chain and key, as PEM files: both or neither.
type TLS struct {
	CertFile string
	KeyFile  string
}

// Persistence configures the database and the queue in front of it.
type Persistence struct {
	// ConnectionString may hold a password, so it must never be logged.
	ConnectionString string
	// AccountConnectionString, likewise, names an accounts database that several realms share.
	AccountConnectionString string
	SaveWorkers             int
	LoadWorkers             int
	// IDBlockSize is how many ids are reserved in one trip to the database.
	IDBlockSize int
	// DrainTimeout is how long a shutdown waits for queued work.
	DrainTimeout time.Duration
	// ReceiptRetention is how long a resent operation is recognised as already done.
	ReceiptRetention time.Duration
	// LedgerRetention is how long ledger entries are kept. Zero keeps them for ever.
	LedgerRetention time.Duration
	// HistoryRetention is how long a character's history points are kept. Zero keeps them for ever.
	HistoryRetention time.Duration
}

// Hosts configures how game servers are tracked.
type Hosts struct {
	// Lease is how long a silent game server keeps its claims.
	Lease time.Duration
}

// Scenes configures the scene directory.
type Scenes struct {
	// LoadTimeout is the age at which a scene that is not ready is removed.
	LoadTimeout time.Duration
}

// Characters holds the rules for creating and naming characters.
type Characters struct {
	// Slots is how many characters one account may have.
	Slots         int
	NameMinLength int
	NameMaxLength int
	// NameSpaces allows spaces inside a name.
	NameSpaces bool
	// OneOnline lets an account have only one character online at a time.
	OneOnline bool
}

// settings binds each field of c to its key, its default and its bounds.
func (c *Config) settings() []setting {
	return []setting{
		bind("listen", &c.Listen, "127.0.0.1:7450", hostAndPort),
		bind("trusted_network", &c.TrustedNetwork, false, boolean),
		bind("tls.cert_file", &c.TLS.CertFile, "", anyText),
		bind("tls.key_file", &c.TLS.KeyFile, "", anyText),
		bind("log_level", &c.LogLevel, slog.LevelInfo, logLevel),

		bind("persistence.connection_string", &c.Persistence.ConnectionString, "", anyText),
		bind("persistence.account_connection_string", &c.Persistence.AccountConnectionString, "", anyText),
		bind("persistence.save_workers", &c.Persistence.SaveWorkers, 2, upTo(256)),
		bind("persistence.load_workers", &c.Persistence.LoadWorkers, 2, upTo(256)),
		bind("persistence.id_block_size", &c.Persistence.IDBlockSize, 1000, upTo(1_000_000)),
		bind("persistence.drain_timeout", &c.Persistence.DrainTimeout, 30*time.Second, atLeast(time.Millisecond)),
		bind("persistence.receipt_retention", &c.Persistence.ReceiptRetention, 24*time.Hour, atLeast(time.Minute)),
		bind("persistence.ledger_retention", &c.Persistence.LedgerRetention, 90*24*time.Hour, atLeast(0)),
		bind("persistence.history_retention", &c.Persistence.HistoryRetention, 30*24*time.Hour, atLeast(0)),

		bind("hosts.lease", &c.Hosts.Lease, 15*time.Second, atLeast(200*time.Millisecond)),
		bind("scenes.load_timeout", &c.Scenes.LoadTimeout, 5*time.Minute, atLeast(time.Second)),

		bind("characters.slots", &c.Characters.Slots, 8, upTo(1_000_000)),
		bind("characters.name_min_length", &c.Characters.NameMinLength, 2, upTo(64)),
		bind("characters.name_max_length", &c.Characters.NameMaxLength, 32, upTo(64)),
		bind("characters.name_spaces", &c.Characters.NameSpaces, true, boolean),
		bind("characters.one_online", &c.Characters.OneOnline, true, boolean),
	}
}

// Default returns the configuration that applies when nothing is set.
func Default() Config {
	var c Config
	for _, setting := range c.settings() {
		setting.reset()
	}
	return c
}

// checkCombinations holds the rules that span several keys.
func (c Config) checkCombinations() error {
	if (c.TLS.CertFile == "") != (c.TLS.KeyFile == "") {
		return errors.New("tls.cert_file and tls.key_file must be set together")
	}
	if shortest, longest := c.Characters.NameMinLength, c.Characters.NameMaxLength; shortest > longest {
		return fmt.Errorf("characters.name_min_length (%d) must not exceed characters.name_max_length (%d)", shortest, longest)
	}
	return nil
}

// CheckExposure refuses to carry API keys in the clear over a network that is not marked
// as trusted. It is separate from Load because a flag may still change Listen.
func (c Config) CheckExposure() error {
	if _, err := hostAndPort(c.Listen); err != nil {
		return fmt.Errorf("listen %w", err)
	}
	host, _, _ := net.SplitHostPort(c.Listen)
	loopback := strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
	if loopback || c.TrustedNetwork || c.TLS.CertFile != "" {
		return nil
	}
	return fmt.Errorf("listen address %s is not loopback, so API keys would cross the network in the clear: "+
		"set tls.cert_file and tls.key_file, or set trusted_network to true if the network is private", c.Listen)
}
