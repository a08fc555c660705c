package types

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// The types in this file serve the system catalogs.

// Int2Vector and OIDVector are lists that count from 0 and are written with spaces.
var (
	Int2Vector = defineList(22, 1006, "int2vector", Int2.Type)
	OIDVector  = defineList(30, 1013, "oidvector", OIDType.Type)
)

// NewList returns the list, counted from 0 as an int2vector or oidvector is, that takes over elements.
func NewList(elements *Column) Array {
	return NewArray(elements).Shaped(Dimension{Length: int32(elements.Len())})
}

func defineList(oid, arrayOID OID, name string, elem *Type) Of[Array] {
	def := *Of[Array]{elem.Array}.Def()
	def.OID, def.ArrayOID, def.Name, def.SQLName = oid, arrayOID, name, name
	parseArray := def.parseParts
	def.parseParts = nil
	def.ParseText = func(ctx *Context, text []byte) (Array, error) {
		elements := elem.NewColumn(0)
		for word := range bytes.FieldsSeq(text) {
			if err := elements.ParseText(ctx, word, NoTypmod); err != nil {
				return Array{}, err
			}
		}
		return NewList(elements), nil
	}
	def.AppendText = func(ctx *Context, dst []byte, a Array) []byte {
		for i := range a.Len() {
			if i > 0 {
				dst = append(dst, ' ')
			}
			dst = elem.ops.formatText(ctx, dst, a.column, int(a.start)+i)
		}
		return dst
	}
	def.ParseBinary = func(ctx *Context, data []byte) (Array, error) {
		a, err := parseArray(nil, ctx, data, NoTypmod, true)
		if err == nil && a.Len() > 0 && (a.Rank() > 1 || a.Dims()[0].Lower != 0 || a.HasNull()) {
			err = pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid %s data", name)
		}
		return a, err
	}
	t := Define(def)
	t.Elem = elem
	return t
}

// XID is the number of a transaction.
var XID = defineCounter(28, 1011, "xid")

// CID is the number of a statement within its transaction.
var CID = defineCounter(29, 1012, "cid")

func defineCounter(oid, arrayOID OID, name string) Of[uint32] {
	return Define(storedAsInteger(Def[uint32]{
		OID: oid, ArrayOID: arrayOID, Name: name, Category: UserCategory,
		ParseText: func(ctx *Context, text []byte) (uint32, error) {
			v, err := parseOID(ctx, text)
			if err != nil {
				return 0, invalidText(name, text)
			}
			return v, nil
		},
		AppendText: OIDType.Def().AppendText,
	}))
}

// LSN is a position in PostgreSQL's log.
var LSN = Define(storedAsInteger(Def[int64]{
	OID: 3220, ArrayOID: 3221, Name: "pg_lsn", Category: UserCategory,
	ParseText: func(_ *Context, text []byte) (int64, error) {
		high, low, _ := bytes.Cut(text, []byte("/"))
		h, highErr := strconv.ParseUint(string(high), 16, 32)
		l, lowErr := strconv.ParseUint(string(low), 16, 32)
		if highErr != nil || lowErr != nil {
			return 0, invalidText("pg_lsn", text)
		}
		return int64(h<<32 | l), nil
	},
	AppendText: func(_ *Context, dst []byte, v int64) []byte {
		return fmt.Appendf(dst, "%X/%X", uint32(v>>32), uint32(v))
	},
}))

// NodeTree is an expression in a catalog. Its value is the expression's text.
var NodeTree = Define(storedAsText(Def[string]{OID: 194, Name: "pg_node_tree", Category: InternalCategory}))

func init() {
	// These appear only in the signatures of the functions that the catalogs name.
	for oid, name := range map[OID]string{2275: "cstring", 2280: "language_handler", 2281: "internal", 269: "table_am_handler", 325: "index_am_handler"} {
		definePolymorphic[struct{}](oid, name)
	}
	// A catalog column can hold arrays of any type.
	AnyArray.Def().AppendText = appendArrayText
	AnyArray.Def().AppendBinary = func(ctx *Context, dst []byte, a Array) []byte {
		return appendArrayBinary(ctx, dst, a.Elem(), a)
	}
}
