package connstring

import (
	"crypto/tls"
	"encoding/pem"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAConnectionStringInAnotherFormIsRefusedAndNotQuoted(t *testing.T) {
	for _, text := range []string{
		"postgres://nexus:hunter2@127.0.0.1:port/realm",
		"Host=127.0.0.1;Username=nexus;Password=hunter2",
		"host=127.0.0.1; password=hunter2",
		"User ID=nexus;Password=hunter2;",
		"jdbc:postgresql://127.0.0.1/realm?password=hunter2",
		"postgresql+psycopg://nexus:hunter2@127.0.0.1/realm?sslmode=require",
		" postgres://nexus:hunter2@127.0.0.1/realm?sslmode=require",
	} {
		_, err := Parse(text)
		require.Equal(t, errMalformed, err, text)
	}
}

func TestAPasswordMayLookLikeAnotherForm(t *testing.T) {
	for text, password := range map[string]string{
		"postgresql://nexus:a;b=c@127.0.0.1/realm": "a;b=c",
		"host=127.0.0.1 password=a;b=c":            "a;b=c",
		"password='a;b=c' host=127.0.0.1":          "a;b=c",
		"password=a://b host=127.0.0.1":            "a://b",
	} {
		config, err := Parse(text)
		require.NoError(t, err, text)
		require.Equal(t, password, config.Password)
	}
}

func TestAFaultyOptionIsNamedAndNoPasswordIsQuoted(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("empty.pem", nil, 0o600))
	require.NoError(t, os.WriteFile("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY"}), 0o600))
	for options, want := range map[string]string{
		"sslrootcert=absent.pem":              "sslrootcert names a file that cannot be read: open absent.pem: ",
		"sslrootcert= password=hunter2":       "sslrootcert names a file that cannot be read",
		"sslrootcert=empty.pem":               "sslrootcert names a file with no PEM certificate",
		"sslcert=empty.pem":                   "sslcert and sslkey must be given together",
		"sslcert=empty.pem sslkey=absent.pem": "sslkey names a file that cannot be read",
		"sslcert=empty.pem sslkey=empty.pem":  "sslkey names a file with no PEM key",
		"sslcert=absent.pem sslkey=key.pem":   "sslcert names a file that cannot be read",
		"sslcert=empty.pem sslkey=key.pem":    "sslcert and sslkey are not a certificate and its key",
		"service=a servicefile=absent":        "the service file cannot be read",
		"service=a servicefile=empty.pem":     "service is not in the service file",
		"port=1,2":                            "ports must be one for all hosts",
		"sslmode=hunter2":                     "sslmode has a value",
		"connect_timeout= password=hunter2":   "connect_timeout has a value",
		"target_session_attrs=hunter2":        "target_session_attrs has a value",
		"keepalives_idle= password=hunter2":   "keepalives_idle must be a whole number",
		"ssl_min_protocol_version=hunter2":    "ssl_min_protocol_version must be a version",
		"hostaddr=127.0.0.1,127.0.0.2":        "hostaddr must give one IP address for each",
		"oauth_client_secret=hunter2":         "oauth_client_secret is an option of libpq that nexus does not support",
		"gssencmode=require":                  "gssencmode has a value that nexus does not support",
		"client_encoding=LATIN1":              "set it to UTF8",
	} {
		_, err := Parse("host=127.0.0.1 password=hunter2 " + options)
		require.ErrorContains(t, err, want, options)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestOptionsOfLibpqAreHonouredAndKeptFromTheServer(t *testing.T) {
	config, err := Parse("postgres://one,two/realm?hostaddr=127.0.0.1,127.0.0.2&sslmode=verify-full&ssl_min_protocol_version=TLSv1.3" +
		"&keepalives=1&keepalives_idle=30&gssencmode=disable&sslcompression=0&client_encoding=utf8&fallback_application_name=a&search_path=b")
	require.NoError(t, err)
	require.Equal(t, map[string]string{"search_path": "b"}, config.RuntimeParams)
	addresses, err := config.LookupFunc(t.Context(), "two")
	require.NoError(t, err)
	require.Equal(t, []string{"127.0.0.2"}, addresses)
	require.Equal(t, "two", config.Fallbacks[0].TLSConfig.ServerName)
	require.EqualValues(t, tls.VersionTLS13, config.Fallbacks[0].TLSConfig.MinVersion)
}
