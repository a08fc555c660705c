package wire

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// The requests that may stand in place of a protocol version.
const (
	cancelRequest = 1234<<16 | 5678
	sslRequest    = 1234<<16 | 5679
	gssRequest    = 1234<<16 | 5680
)

// extensionPrefix marks a start-up parameter that asks for an extension of the protocol.
const extensionPrefix = "_pq_."

// start takes the connection from its first byte to a session.
func (c *conn) start() error {
	patience := time.Duration(c.limits.AuthenticationSeconds) * time.Second
	defer time.AfterFunc(patience, func() { c.hangUp(os.ErrDeadlineExceeded) }).Stop()
	version, body, err := c.readStartup()
	if err != nil {
		return err
	}
	startup, extensions, err := parseStartup(body)
	if err != nil {
		return err
	}
	if version > pgproto3.ProtocolVersionLatest || len(extensions) > 0 {
		version = min(version, pgproto3.ProtocolVersionLatest)
		c.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: version, UnrecognizedOptions: extensions})
	}
	if err := c.checkEncrypted(startup); err != nil {
		return err
	}
	if !c.server.Trust && !c.isTrusted() {
		if err := c.authenticate(startup.User); err != nil {
			return err
		}
		startup.SystemUser = "scram-sha-256:" + startup.User
	}
	c.server.lobby.leave(c)
	c.send(&pgproto3.AuthenticationOk{})
	c.secret = make([]byte, 32)
	if version < pgproto3.ProtocolVersion32 {
		c.secret = c.secret[:4]
	}
	_, _ = rand.Read(c.secret) // never fails
	startup.Addresses, startup.Encryption = c.addresses, c.encryption()
	c.session, err = c.server.Engine.Connect(c.ctx, startup, c)
	return err
}

func (c *conn) isTrusted() bool {
	return c.server.TrustLocal && (!c.host().IsValid() || c.host().IsLoopback())
}

// readStartup settles encryption and returns the start-up message. It serves a cancel request, which
// ends the connection.
func (c *conn) readStartup() (version uint32, parameters []byte, err error) {
	if err := c.acceptDirectTLS(); err != nil {
		return 0, nil, err
	}
	var answered []uint32
	for {
		if err := c.in.length(0, smallMessageBytes); err != nil || c.in.unread < 4 {
			return 0, nil, io.EOF // not a PostgreSQL client, so it could not read an error
		}
		body, err := c.in.body()
		if err != nil {
			return 0, nil, err
		}
		switch code := binary.BigEndian.Uint32(body); {
		case code>>16 == 3:
			return code, body[4:], nil
		case code == cancelRequest:
			if m := (pgproto3.CancelRequest{}); m.Decode(body) == nil {
				c.server.cancel(int32(m.ProcessID), m.SecretKey)
			}
			return 0, nil, io.EOF
		case (code == sslRequest || code == gssRequest) && !slices.Contains(answered, code):
			answered = append(answered, code)
			if err := c.answerEncryptionRequest(code); err != nil {
				return 0, nil, err
			}
		default:
			return 0, nil, pgerr.New(pgerr.FeatureNotSupported,
				"unsupported frontend protocol %d.%d: server supports 3.0 to 3.2", code>>16, code&0xffff)
		}
	}
}

// parseStartup keeps the order of the settings, as a later one wins.
func parseStartup(body []byte) (startup backend.Startup, extensions []string, err error) {
	fields := strings.Split(strings.ToValidUTF8(string(body), "?"), "\x00")
	if n := len(fields); n%2 != 0 || fields[n-2] != "" || fields[n-1] != "" {
		return startup, nil, pgerr.New(pgerr.ProtocolViolation, "invalid startup packet layout: expected terminator as last byte")
	}
	var options []settings.Assignment
	for ; len(fields) > 2 && err == nil; fields = fields[2:] {
		switch name, value := fields[0], fields[1]; {
		case name == "user":
			startup.User = value
		case name == "database":
			startup.Database = value
		case name == "options":
			options, err = parseOptions(value)
		case name == "replication":
			err = refuseReplication(value)
		case strings.HasPrefix(name, extensionPrefix):
			extensions = append(extensions, name)
		default:
			startup.Settings = append(startup.Settings, settings.Assignment{Name: name, Value: value})
		}
	}
	if err == nil && startup.User == "" {
		err = pgerr.New(pgerr.InvalidAuthorizationSpecification, "no PostgreSQL user name specified in startup packet")
	}
	startup.Database = cmp.Or(startup.Database, startup.User)
	startup.Settings = append(options, startup.Settings...)
	return startup, extensions, err
}

func refuseReplication(value string) error {
	if on, err := types.Bool.Def().ParseText(nil, []byte(value)); on || err != nil {
		return pgerr.Unsupported("replication")
	}
	return nil
}

// parseOptions reads the command line in the options parameter: -c name=value or --name=value.
func parseOptions(line string) (options []settings.Assignment, err error) {
	for words := splitWords(line); len(words) > 0; words = words[1:] {
		word := words[0]
		switch {
		case word == "-c" && len(words) > 1:
			words = words[1:]
			word = words[0]
		case len(word) > 2 && (word[:2] == "-c" || word[:2] == "--"):
			word = word[2:]
		default:
			return nil, pgerr.New(pgerr.SyntaxError, "invalid command-line argument for server process: %s", word)
		}
		option, err := settings.ParseOption(word)
		if err != nil {
			return nil, err
		}
		options = append(options, option)
	}
	return options, nil
}

// splitWords splits at white space, unless a backslash escapes it.
func splitWords(line string) []string {
	const boundary = 0 // cannot occur in a parameter
	var marked []byte
	for i := 0; i < len(line); i++ {
		b := line[i]
		if b == '\\' && i+1 < len(line) {
			i++
			b = line[i]
		} else if strings.IndexByte(" \t\n\r\f\v", b) >= 0 {
			b = boundary
		}
		marked = append(marked, b)
	}
	return strings.FieldsFunc(string(marked), func(r rune) bool { return r == boundary })
}
