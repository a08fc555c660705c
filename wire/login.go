package wire

import "github.com/pgflat/pgflat/internal/pgerr"

// authenticate runs the whole exchange for an unknown user too, who so looks like a wrong password.
func (c *conn) authenticate(user string) error {
	proved, err := c.exchange(c.server.Engine.Verifier(user))
	if err == nil && !proved {
		return pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, user)
	}
	return err
}
