package backup

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nexus/nexus/internal/connstring"
)

// verbatim are the settings that a parsed connection string no longer shows as they were written.
var verbatim = []string{
	"sslmode", "sslrootcert", "sslcert", "sslkey", "sslsni", "sslnegotiation",
	"channel_binding", "require_auth", "krbsrvname", "options", "service", "servicefile",
	"hostaddr", "gssencmode", "sslcertmode", "ssl_min_protocol_version", "ssl_max_protocol_version",
	"min_protocol_version", "max_protocol_version",
}

var (
	urlQuery       = regexp.MustCompile(`^postgres(?:ql)?://(?:[^@/]*@)?[^?]*\??(.*)`)
	keywordSetting = regexp.MustCompile(`(?s)(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|((?:\\.|\S)*))`)
	escaped        = regexp.MustCompile(`(?s)\\(.)`)
)

// environment turns a connection string into libpq's variables.
func environment(connectionString string) ([]string, error) {
	config, err := connstring.Parse(connectionString)
	if err != nil {
		return nil, err
	}
	var hosts, ports []string
	for _, server := range connstring.Servers(&config.Config) {
		hosts, ports = append(hosts, server.Host), append(ports, strconv.Itoa(int(server.Port)))
	}
	variables := []string{
		"PGHOST=" + strings.Join(hosts, ","), "PGPORT=" + strings.Join(ports, ","), "PGCONNECT_TIMEOUT=10",
		"PGUSER=" + config.User, "PGPASSWORD=" + config.Password, "PGDATABASE=" + config.Database,
	}
	for name, value := range settings(connectionString) {
		if slices.Contains(verbatim, name) {
			variables = append(variables, "PG"+strings.ToUpper(strings.ReplaceAll(name, "_", ""))+"="+value)
		}
	}
	return variables, nil
}

// options returns the part of a connection string that goes on the command line, which holds no secret.
// Of several hosts, it picks one of the kind that nexus has reached.
func options(connectionString string, readOnly bool) string {
	text := "target_session_attrs=read-write"
	if readOnly {
		text = "target_session_attrs=read-only"
	}
	given := settings(connectionString)
	for _, name := range connstring.SocketOptions { // libpq has no variables for these
		if number, err := strconv.Atoi(given[name]); err == nil {
			text += " " + name + "=" + strconv.Itoa(number)
		}
	}
	return text
}

// settings returns the name=value pairs of a well-formed connection string, in either form.
func settings(connectionString string) map[string]string {
	found := map[string]string{}
	if match := urlQuery.FindStringSubmatch(connectionString); match != nil {
		for pair := range strings.SplitSeq(match[1], "&") {
			name, value, _ := strings.Cut(pair, "=")
			found[name], _ = url.PathUnescape(value)
		}
		return found
	}
	for _, match := range keywordSetting.FindAllStringSubmatch(connectionString, -1) {
		found[match[1]] = escaped.ReplaceAllString(match[2]+match[3], "$1")
	}
	return found
}
