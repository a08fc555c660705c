package protocol_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/wire"
)

// encrypted is configured for a server that requires TLS. The URL verifies its certificate.
func encrypted(t *testing.T) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	require.NoError(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	file := func(kind string, data []byte) string {
		path := filepath.Join(t.TempDir(), "pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600))
		return path
	}
	root := file("CERTIFICATE", certificate)
	address := configured(t, "ssl=on", "pgflat.require_ssl=on", "ssl_cert_file="+root, "ssl_key_file="+file("PRIVATE KEY", secret))
	return strings.Replace(address, "sslmode=disable", "sslmode=verify-full&sslrootcert="+root, 1)
}

func TestTLS(t *testing.T) {
	address := encrypted(t)
	const described = "SELECT concat_ws(' ', current_setting('ssl'), ssl, version, cipher, bits) FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
	for _, option := range []string{"channel_binding=require", "channel_binding=disable", "sslnegotiation=direct"} {
		require.Regexp(t, `^on t TLSv1\.3 TLS_\w+ (128|256)$`, value[string](t, connect(t, address+"&"+option), described))
	}
	older, err := tryConnect(t, address, func(c *pgx.ConnConfig) {
		c.TLSConfig.MaxVersion, c.TLSConfig.CipherSuites = tls.VersionTLS12, []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384}
	})
	require.NoError(t, err)
	require.Equal(t, "on t TLSv1.2 ECDHE-ECDSA-AES256-GCM-SHA384 256", value[string](t, older, described))

	_, err = tryConnect(t, address, func(c *pgx.ConnConfig) { c.TLSConfig = nil })
	requireCode(t, "28000", err)
	_, err = tryConnect(t, address, func(c *pgx.ConnConfig) { c.Password += "x" })
	requireCode(t, "28P01", err)
}

// secure shakes hands on r's socket.
func (r *raw) secure(address string, protocols ...string) *raw {
	config, err := pgx.ParseConfig(address)
	require.NoError(r.t, err)
	config.TLSConfig.NextProtos = protocols
	return newRaw(r.t, tls.Client(r.socket, config.TLSConfig))
}

func (r *raw) expectByte(want string, messages ...message) *raw {
	r.send(messages...)
	answer := make([]byte, 1)
	_, err := io.ReadFull(r.socket, answer)
	require.NoError(r.t, err)
	require.Equal(r.t, want, string(answer))
	return r
}

func TestTLSCannotBeSubverted(t *testing.T) {
	address := encrypted(t)
	startup, request := framed("", "\x00\x03\x00\x00user\x00postgres\x00\x00"), &pgproto3.SSLRequest{}
	dialRaw(t, address).expectByte("S", request, startup).secure(address).expect("FATAL 08P01; closed")
	dialRaw(t, address).expectByte("S", request).secure(address).expect("FATAL 0A000; closed", request)
	dialRaw(t, address).secure(address).expect("closed", startup)
	direct := func() *raw { return dialRaw(t, address).secure(address, "postgresql") }
	direct().expectByte("N", request).expect("AuthenticationSASL", startup)

	first := func(mechanism, header string) message {
		return &pgproto3.SASLInitialResponse{AuthMechanism: mechanism, Data: []byte(header + "n=,r=nonce")}
	}
	const bound = "p=tls-server-end-point,,"
	direct().expect("AuthenticationSASL; FATAL 28000; closed", startup, first("SCRAM-SHA-256", "y,,"))
	direct().expect("AuthenticationSASL; FATAL 08P01; closed", startup, first("SCRAM-SHA-256", bound))
	direct().expect("AuthenticationSASL; FATAL 08P01; closed", startup, first("SCRAM-SHA-256-PLUS", "n,,"))
	other := base64.StdEncoding.EncodeToString([]byte(bound + "the hash of another certificate"))
	direct().expect("AuthenticationSASL; AuthenticationSASLContinue; FATAL 28000; closed",
		startup, first("SCRAM-SHA-256-PLUS", bound), &pgproto3.SASLResponse{Data: []byte("c=" + other + ",r=nonce,p=AAAA")})
}

func TestUnixSocket(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	dead, err := wire.ListenUnix(directory, 1)
	require.NoError(t, err)
	_, err = wire.ListenUnix(directory, 1)
	require.ErrorContains(t, err, "in use")
	dead.(*net.UnixListener).SetUnlinkOnClose(false)
	require.NoError(t, dead.Close())

	listener, err := wire.ListenUnix(directory, 1)
	require.NoError(t, err)
	serveOn(t, listener)
	conn := connect(t, fmt.Sprintf("host=%s port=1 user=postgres", directory))
	require.Equal(t, "-1 f", value[string](t, conn,
		"SELECT concat_ws(' ', inet_client_addr(), client_addr, client_port, ssl) FROM pg_stat_activity JOIN pg_stat_ssl USING (pid)"))

	other := filepath.Join(directory, ".s.PGSQL.2")
	require.NoError(t, os.WriteFile(other, nil, 0o600))
	_, err = wire.ListenUnix(directory, 2)
	require.Error(t, err)
	require.FileExists(t, other)
}
