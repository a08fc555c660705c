package pgcatalog

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
)

// Encryption describes a connection's TLS, and is zero without it.
type Encryption struct {
	Version, Cipher string
	Bits            int32
}

var pgStatSSL = projectLive(func(r *Reader) []Backend { return slices.DeleteFunc(backends(r), Backend.isHidden) },
	col("pid", types.Int4, func(b Backend) int32 { return b.PID }),
	col("ssl", types.Bool, func(b Backend) bool { return b.Encryption != Encryption{} }),
	opt("version", types.Text, func(b Backend) string { return b.Encryption.Version }),
	opt("cipher", types.Text, func(b Backend) string { return b.Encryption.Cipher }),
	opt("bits", types.Int4, func(b Backend) int32 { return b.Encryption.Bits }),
	null[Backend]("client_dn", types.Text),
	null[Backend]("client_serial", types.Numeric),
	null[Backend]("issuer_dn", types.Text),
)
