package config

import (
	"testing"

	"github.com/spf13/viper"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExampleShowsEveryKeyAtItsDefault(t *testing.T) {
	const example = "../nexus.example.yaml"
	c, err := Load(example)
	require.NoError(t, err)
	assert.Equal(t, Default(), c)

	file := viper.New()
	file.SetConfigFile(example)
	require.NoError(t, file.ReadInConfig())
	var keys []string
	for _, setting := range c.settings() {
		keys = append(keys, setting.key)
	}
	assert.ElementsMatch(t, keys, file.AllKeys())
}

func TestLoopbackNeedsNoProtection(t *testing.T) {
	for _, listen := range []string{Default().Listen, "127.0.0.2:0", "[::1]:7450", "localhost:7450"} {
		assert.NoError(t, Config{Listen: listen}.CheckExposure(), listen)
	}
}

func TestOtherAddressesNeedTLSOrATrustedNetwork(t *testing.T) {
	for _, listen := range []string{":7450", "0.0.0.0:7450", "[::]:7450", "192.0.2.1:7450", "localhost.example:7450"} {
		err := Config{Listen: listen}.CheckExposure()
		assert.ErrorContains(t, err, "tls.cert_file", listen)
		assert.ErrorContains(t, err, "trusted_network", listen)

		assert.NoError(t, Config{Listen: listen, TrustedNetwork: true}.CheckExposure(), listen)
		assert.NoError(t, Config{Listen: listen, TLS: TLS{CertFile: "cert.pem", KeyFile: "key.pem"}}.CheckExposure(), listen)
	}
}

func TestExposureCheckRefusesAMalformedAddress(t *testing.T) {
	assert.ErrorContains(t, Config{Listen: "7450"}.CheckExposure(), "listen must be a host and a port")
}
