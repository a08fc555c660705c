package wire

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/xdg-go/scram"

	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/pgcatalog"
)

const (
	// handshakeRecord starts a TLS handshake. No start-up message is long enough to start with it.
	handshakeRecord = 0x16
	alpnProtocol    = "postgresql"
)

var tlsVersions = map[string]uint16{"TLSv1.2": tls.VersionTLS12, "TLSv1.3": tls.VersionTLS13}

// TLS is how a server encrypts connections.
type TLS struct {
	config   *tls.Config
	binding  scram.ChannelBinding
	required bool
}

// LoadTLS reads the certificate and key that a server's settings name. It returns nil if ssl is off.
func LoadTLS(values *settings.Values) (*TLS, error) {
	required := values.Text("pgflat.require_ssl") == "on"
	if values.Text("ssl") == "off" {
		if required {
			return nil, errors.New("TLS cannot be required without a certificate and its key")
		}
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(values.Text("ssl_cert_file"), values.Text("ssl_key_file"))
	if err != nil {
		return nil, fmt.Errorf("loading the TLS certificate and key: %w", err)
	}
	// The binding is undefined for a signature without a hash, such as Ed25519's, and is then not offered.
	binding, _ := scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{pair.Leaf}})
	return &TLS{binding: binding, required: required, config: &tls.Config{
		Certificates: []tls.Certificate{pair}, MinVersion: tlsVersions[values.Text("ssl_min_protocol_version")],
		NextProtos: []string{alpnProtocol}, SessionTicketsDisabled: true, DynamicRecordSizingDisabled: true,
	}}, nil
}

func (c *conn) offersTLS() bool { return c.server.TLS != nil && c.host().IsValid() && c.secure == nil }

// acceptDirectTLS serves a client that opens with a handshake. It must name the protocol, so that
// one who meant to speak another cannot be led here.
func (c *conn) acceptDirectTLS() error {
	if first, err := c.in.Peek(1); err != nil || first[0] != handshakeRecord {
		return err
	}
	if !c.offersTLS() {
		return io.EOF
	}
	hello, _ := c.in.Peek(c.in.Buffered())
	c.link.unread = bytes.Clone(hello)
	if err := c.handshake(); err != nil {
		return err
	}
	if c.secure.ConnectionState().NegotiatedProtocol != alpnProtocol {
		return io.EOF
	}
	return nil
}

// answerEncryptionRequest agrees to TLS if it can, and never to GSSAPI.
func (c *conn) answerEncryptionRequest(code uint32) error {
	early, request, answer := c.in.Buffered() > 0, "SSL", byte('N')
	if code == gssRequest {
		request = "GSSAPI encryption"
	} else if c.offersTLS() {
		answer = 'S'
	}
	c.buffer = append(c.buffer, answer)
	err := c.flush()
	if err == nil && answer == 'S' {
		err = c.handshake()
	}
	if err == nil && early {
		err = pgerr.New(pgerr.ProtocolViolation, "received unencrypted data after %s request", request).
			WithDetail("This could be either a client-software bug or evidence of an attempted man-in-the-middle attack.")
	}
	return err
}

// handshake puts TLS between the messages and the link, and drops whatever input was buffered.
func (c *conn) handshake() error {
	c.secure = tls.Server(&c.link, c.server.TLS.config)
	c.in.Reset(c.secure)
	c.stream = c.secure
	err := c.secure.Handshake()
	if err != nil {
		c.server.Logger.Info("TLS handshake failed", "client", c.link.RemoteAddr(), "error", err)
	}
	return err
}

// checkEncrypted refuses a client over TCP without TLS, if that is required.
func (c *conn) checkEncrypted(startup backend.Startup) error {
	if !c.offersTLS() || !c.server.TLS.required {
		return nil
	}
	return pgerr.New(pgerr.InvalidAuthorizationSpecification, `no pg_hba.conf entry for host "%s", user "%s", database "%s", no encryption`,
		c.host(), startup.User, startup.Database).WithHint("This server requires TLS. Connect with sslmode=verify-full or sslmode=require.")
}

// encryption describes the connection's TLS in OpenSSL's words, as PostgreSQL does.
func (c *conn) encryption() (e pgcatalog.Encryption) {
	if c.secure == nil {
		return e
	}
	state := c.secure.ConnectionState()
	e.Version, e.Cipher, e.Bits = strings.Replace(tls.VersionName(state.Version), " ", "v", 1), tls.CipherSuiteName(state.CipherSuite), 256
	if strings.Contains(e.Cipher, "AES_128") {
		e.Bits = 128
	}
	if state.Version < tls.VersionTLS13 {
		e.Cipher = strings.NewReplacer("TLS_", "", "WITH_", "", "AES_", "AES", "CBC_", "", "POLY1305_SHA256", "POLY1305", "_", "-").Replace(e.Cipher)
	}
	return e
}
