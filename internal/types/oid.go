package types

import (
	"bytes"
	"errors"
	"math"
	"strconv"

	"github.com/pgflat/pgflat/internal/ctype"
)

// OIDType is oid, the unsigned number of a catalog object.
var OIDType = Define(storedAsInteger(Def[OID]{
	OID: 26, ArrayOID: 1028, Name: "oid", Category: NumericCategory, Preferred: true,
	ParseText:  parseOID,
	AppendText: func(_ *Context, dst []byte, v OID) []byte { return strconv.AppendUint(dst, uint64(v), 10) },
}))

// parseOID follows C's syntax, in which a leading zero means octal, and wraps a negative int4.
func parseOID(_ *Context, text []byte) (OID, error) {
	v, err := strconv.ParseInt(string(ctype.TrimASCIISpace(text)), 0, 64)
	base, _ := cutBasePrefix(bytes.TrimLeft(text, spaces+"+-"))
	switch {
	case errors.Is(err, strconv.ErrSyntax) || base < 10 || bytes.IndexByte(text, '_') >= 0:
		return 0, invalidText("oid", text)
	case v < math.MinInt32 || v > math.MaxUint32:
		return 0, integerOutOfRange("oid", text)
	}
	return OID(v), nil
}
