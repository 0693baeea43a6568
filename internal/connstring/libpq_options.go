package connstring

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A connection string that works with psql may have options that pgx does not know. pgx would send
// them to the server as settings, and the server would refuse the connection.

// unsupported lists the options that nexus cannot act on, with the values that ask nothing of it.
var unsupported = map[string][]string{
	"client_encoding":    {"UTF8", "UTF-8", "unicode", "auto"},
	"gssencmode":         {"disable", "prefer"},
	"gssdelegation":      {"0"},
	"load_balance_hosts": {"disable"},
	"replication":        {"0", "false", "off", "no"},
	"requiressl":         {"0"},
	"sslcompression":     {"0", "1"}, // no server compresses any more

	"gsslib": nil, "requirepeer": nil, "sslcrl": nil, "sslcrldir": nil, "sslkeylogfile": nil,
	"scram_client_key": nil, "scram_server_key": nil,
	"oauth_issuer": nil, "oauth_client_id": nil, "oauth_client_secret": nil, "oauth_scope": nil,
}

// SocketOptions are the options that tune TCP. Each is a number.
var SocketOptions = []string{"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"}

var tlsVersions = map[string]uint16{
	"tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13,
}

// applyLibpqOptions acts on those options, or names the one that it cannot. No error quotes a value.
func applyLibpqOptions(config *pgconn.Config) error {
	for _, name := range slices.Sorted(maps.Keys(unsupported)) {
		value, harmless := takeOption(config, name), unsupported[name]
		switch {
		case value == "" || slices.ContainsFunc(harmless, func(h string) bool { return strings.EqualFold(h, value) }):
		case harmless == nil:
			return fmt.Errorf("%s is an option of libpq that nexus does not support: remove it", name)
		default:
			return fmt.Errorf("%s has a value that nexus does not support: remove it, or set it to %s", name, harmless[0])
		}
	}
	takeOption(config, "fallback_application_name") // nexus always has a name of its own
	dialer, err := newDialer(config)
	if err != nil {
		return err
	}
	config.DialFunc = dialer.DialContext
	if err := limitTLSVersions(config); err != nil {
		return err
	}
	return useHostAddresses(config)
}

// takeOption returns an option's value, and keeps it from the server.
func takeOption(config *pgconn.Config, name string) string {
	value := config.RuntimeParams[name]
	delete(config.RuntimeParams, name)
	return value
}

func newDialer(config *pgconn.Config) (*net.Dialer, error) {
	numbers := map[string]int{"keepalives": 1} // for the others, 0 is the default
	for _, name := range SocketOptions {
		if value := takeOption(config, name); value != "" {
			number, err := strconv.ParseUint(value, 10, 31)
			if err != nil {
				return nil, fmt.Errorf("%s must be a whole number, 0 or more", name)
			}
			numbers[name] = int(number)
		}
	}
	dialer := &net.Dialer{Timeout: config.ConnectTimeout, KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable:   numbers["keepalives"] != 0,
		Idle:     time.Duration(numbers["keepalives_idle"]) * time.Second,
		Interval: time.Duration(numbers["keepalives_interval"]) * time.Second,
		Count:    numbers["keepalives_count"],
	}}
	if milliseconds := numbers["tcp_user_timeout"]; milliseconds > 0 {
		setUserTimeout(dialer, milliseconds)
	}
	return dialer, nil
}

// attempts lists the ways to connect in their order. A host may come twice, with TLS and without.
func attempts(config *pgconn.Config) []*pgconn.FallbackConfig {
	return append([]*pgconn.FallbackConfig{{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}}, config.Fallbacks...)
}

// Servers lists the hosts and ports to try, in order, each once.
func Servers(config *pgconn.Config) []*pgconn.FallbackConfig {
	return slices.CompactFunc(attempts(config), func(a, b *pgconn.FallbackConfig) bool { return a.Host == b.Host && a.Port == b.Port })
}

func limitTLSVersions(config *pgconn.Config) error {
	var limits [2]uint16
	for i, name := range []string{"ssl_min_protocol_version", "ssl_max_protocol_version"} {
		value := takeOption(config, name)
		if limits[i] = tlsVersions[strings.ToLower(value)]; limits[i] == 0 && value != "" {
			return fmt.Errorf("%s must be a version such as TLSv1.3", name)
		}
	}
	for _, attempt := range attempts(config) {
		if attempt.TLSConfig != nil {
			attempt.TLSConfig.MinVersion, attempt.TLSConfig.MaxVersion = limits[0], limits[1]
		}
	}
	return nil
}

// useHostAddresses dials each host at its hostaddr. Its name is still what its certificate must bear.
func useHostAddresses(config *pgconn.Config) error {
	list := takeOption(config, "hostaddr")
	if list == "" {
		return nil
	}
	errUnpaired := errors.New("hostaddr must give one IP address for each name in host: or put the addresses in host")
	addresses, byHost := strings.Split(list, ","), map[string]string{}
	servers := Servers(config)
	if len(servers) != len(addresses) {
		return errUnpaired
	}
	for i, server := range servers {
		network, _ := pgconn.NetworkAddress(server.Host, server.Port)
		earlier, repeated := byHost[server.Host]
		if _, err := netip.ParseAddr(addresses[i]); err != nil || network != "tcp" || repeated && earlier != addresses[i] {
			return errUnpaired
		}
		byHost[server.Host] = addresses[i]
	}
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{byHost[host]}, nil }
	return nil
}
