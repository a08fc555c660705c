package operator

import "github.com/pgflat/pgflat/functions"

// account is the memory that one holder has reserved.
type account struct {
	env   *functions.Env
	bytes int
}

func (a *account) reserve(size int) error {
	a.bytes += size
	return a.env.Reserve(size)
}

// adopt takes over what others have reserved since the total was before.
func (a *account) adopt(before int) { a.bytes += a.env.Reserved() - before }

func (a *account) release() {
	a.env.Release(a.bytes)
	a.bytes = 0
}
