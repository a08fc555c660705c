package keyset

import (
	"runtime"
	"unsafe"

	"github.com/pgflat/pgflat/internal/types"
)

// readAhead reads a byte of each text if they lie far apart, as those do that a join has gathered. The
// cache misses then overlap, which hashing leaves little room for.
func readAhead(c *types.Column, rows types.Selection) {
	const fewRows, near = 8, 1 << 18
	if len(rows) <= fewRows || !c.Type.Is(types.Text) && !c.Type.Is(types.Varchar) {
		return
	}
	texts := types.Values[string](c)
	address := func(k int) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(texts[rows[k]]))) }
	if address(1)-address(0)+near <= 2*near && address(3)-address(2)+near <= 2*near {
		return
	}
	var touched byte
	for _, i := range rows {
		if text := texts[i]; text != "" {
			touched += text[0]
		}
	}
	runtime.KeepAlive(touched)
}
