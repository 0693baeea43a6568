package client_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/clienttest"
)

func TestSavesTravelOverTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // It has a certificate for loopback.
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "node.pem")
	require.NoError(t, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())

	node := startNode(t, func(c *config.Config) { c.TLS = config.TLS{CertFile: file, KeyFile: file} })
	g := clienttest.Connect(t, node, func(o *client.Options) { o.TLS = &tls.Config{RootCAs: roots} })
	alice := g.NewPlayer(1)
	alice.Currencies[gold]++
	requireStoredAsLive(t, g, alice)
}
