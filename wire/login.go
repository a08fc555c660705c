package wire

import (
	"crypto/rand"
	"fmt"

	"github.com/xdg-go/scram"

	"github.com/pgflat/pgflat/internal/pgerr"
)

const scramIterations = 4096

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
	proved, err := c.exchange(login.verifier)
	if err == nil && (!proved || user != login.user) {
		c.buffer = c.buffer[:0]
		return pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, user)
	}
	return err
}
