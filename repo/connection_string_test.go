package repo

import (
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
		_, err := parseConnectionString(text)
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
		config, err := parseConnectionString(text)
		require.NoError(t, err, text)
		require.Equal(t, password, config.Password)
	}
}
