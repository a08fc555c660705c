package keyset

import (
	"unsafe"

	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
)

// readAhead prefetches texts that lie far apart, as those do that a join has gathered.
func readAhead(c *types.Column, rows types.Selection) {
	const fewRows, near = 8, 1 << 18
	if len(rows) <= fewRows || !c.Type.Is(types.Text) && !c.Type.Is(types.Varchar) {
		return
	}
	texts := types.Values[string](c)
	address := func(i int32) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(texts[i]))) }
	if address(rows[1])-address(rows[0])+near > 2*near || address(rows[3])-address(rows[2])+near > 2*near {
		simd.PrefetchTexts(texts, nil, rows)
	}
}
