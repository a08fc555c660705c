package index

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// AppendKey appends one value of a key. No value's bytes are a prefix of another's, and the first
// byte says only whether it is NULL.
func AppendKey(dst []byte, key *catalog.IndexKey, values *types.Column, row int) []byte {
	start := len(dst)
	if dst = values.AppendKey(dst, row); key.NullsFirst != key.Descending && values.IsNull(row) {
		dst[start] = 0
	}
	if key.Descending {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}
