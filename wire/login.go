package wire

import (
	"crypto/rand"
	"fmt"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/pgflat/pgflat/internal/pgerr"
)

const (
	scramMechanism  = "SCRAM-SHA-256"
	scramIterations = 4096
)

// Login is a user's name and a SCRAM verifier, from which the password cannot be recovered.
type Login struct {
	user     string
	verifier scram.StoredCredentials
}

// NewLogin derives a verifier from a password.
func NewLogin(user, password string) (*Login, error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil { // clients use a password that SASLprep rejects as it stands
		client, err = scram.SHA256.NewClientUnprepped("", password, "")
	}
	if err != nil {
		return nil, fmt.Errorf("preparing the password: %w", err)
	}
	verifier, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: rand.Text(), Iters: scramIterations})
	return &Login{user, verifier}, err
}

// authenticate runs the whole exchange for an unknown user too, who so looks like a wrong password.
func (c *conn) authenticate(login *Login, user string) error {
	failed := pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, user)
	// The name inside the exchange means nothing: libpq leaves it empty.
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return login.verifier, nil })
	if err != nil {
		return err
	}
	conversation := server.NewConversation()

	var first pgproto3.SASLInitialResponse
	if err := c.challenge(&pgproto3.AuthenticationSASL{AuthMechanisms: []string{scramMechanism}}, &first); err != nil {
		return err
	}
	if first.AuthMechanism != scramMechanism {
		return pgerr.New(pgerr.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}
	salt, err := conversation.Step(string(first.Data))
	if err != nil {
		return pgerr.New(pgerr.ProtocolViolation, "malformed SCRAM message")
	}

	var proof pgproto3.SASLResponse
	if err := c.challenge(&pgproto3.AuthenticationSASLContinue{Data: []byte(salt)}, &proof); err != nil {
		return err
	}
	signature, err := conversation.Step(string(proof.Data))
	if err != nil || !conversation.Valid() || user != login.user {
		return failed
	}
	c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	return nil
}

// challenge sends a request and reads the client's answer to it.
func (c *conn) challenge(request pgproto3.BackendMessage, answer pgproto3.FrontendMessage) error {
	c.send(request)
	if err := c.flush(); err != nil {
		return err
	}
	kind, length, err := c.in.header()
	if err != nil {
		return err
	}
	if kind != passwordMessage {
		return pgerr.New(pgerr.ProtocolViolation, "expected SASL response, got message type %d", kind)
	}
	body, err := c.in.body(length)
	if err != nil {
		return err
	}
	return decode(answer, body)
}
