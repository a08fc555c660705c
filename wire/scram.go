package wire

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/pgflat/pgflat/internal/pgerr"
)

const (
	scramMechanism = "SCRAM-SHA-256"
	// boundMechanism ties the proof to the server's certificate, so that nobody can relay it.
	boundMechanism = scramMechanism + "-PLUS"
)

// authenticate runs the whole exchange for an unknown user too, who so looks like a wrong password.
func (c *conn) authenticate(user string) error {
	proved, err := c.exchange(c.server.Engine.Verifier(user))
	if err == nil && !proved {
		return pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, user)
	}
	return err
}

func malformedSCRAM() error { return pgerr.New(pgerr.ProtocolViolation, "malformed SCRAM message") }

// exchange runs SCRAM, and reports whether the client knows the password behind the verifier.
func (c *conn) exchange(verifier scram.StoredCredentials) (proved bool, err error) {
	// The name inside the exchange means nothing: libpq leaves it empty.
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return verifier, nil })
	if err != nil {
		return false, err
	}
	conversation, mechanisms := server.NewConversation(), []string{scramMechanism}
	if c.secure != nil && c.server.TLS.binding.IsSupported() {
		conversation, mechanisms = server.NewConversationWithChannelBinding(c.server.TLS.binding), []string{boundMechanism, scramMechanism}
	}

	var first pgproto3.SASLInitialResponse
	if err := c.challenge(&pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms}, &first); err != nil {
		return false, err
	}
	if !slices.Contains(mechanisms, first.AuthMechanism) {
		return false, pgerr.New(pgerr.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}
	salt, err := conversation.Step(string(first.Data))
	switch {
	case strings.HasPrefix(string(first.Data), "p=") != (first.AuthMechanism == boundMechanism):
		return false, malformedSCRAM()
	case salt == scram.ErrServerDoesSupportChannelBinding: // somebody has struck it from the offer
		return false, pgerr.New(pgerr.InvalidAuthorizationSpecification, "SCRAM channel binding negotiation error")
	case err != nil:
		return false, malformedSCRAM()
	}

	var proof pgproto3.SASLResponse
	if err := c.challenge(&pgproto3.AuthenticationSASLContinue{Data: []byte(salt)}, &proof); err != nil {
		return false, err
	}
	switch signature, err := conversation.Step(string(proof.Data)); {
	case signature == scram.ErrChannelBindingsDontMatch:
		return false, pgerr.New(pgerr.InvalidAuthorizationSpecification, "SCRAM channel binding check failed")
	case signature == scram.ErrInvalidProof:
		return false, nil
	case err != nil || !conversation.Valid():
		return false, malformedSCRAM()
	default:
		c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
		return true, nil
	}
}

// challenge sends a request and reads the client's answer to it.
func (c *conn) challenge(request pgproto3.BackendMessage, answer pgproto3.FrontendMessage) error {
	c.send(request)
	if err := c.flush(); err != nil {
		return err
	}
	kind, err := c.in.header()
	if err != nil {
		return err
	}
	if kind != passwordMessage {
		return pgerr.New(pgerr.ProtocolViolation, "expected SASL response, got message type %d", kind)
	}
	body, err := c.in.body()
	if err != nil {
		return err
	}
	return decode(answer, body)
}
