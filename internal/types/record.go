package types

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
	"unsafe"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Row is a value of a record or composite type: one position in columns that are never written to
// again, and that the rows of one batch share.
type Row struct {
	Type    *Type // its Fields name the columns
	Columns []*Column
	Index   int
	depth   int32 // 0 until it is measured
}

const recordOID = 2249

// Record is the anonymous row type, of unknown shape.
var Record = Define(rowDef(Def[Row]{OID: recordOID, ArrayOID: 2287, Name: "record", Category: PseudoCategory}, nil))

// RecordOf returns record with its shape known.
func RecordOf(fields []Field) *Type {
	t := build(rowDef(Def[Row]{OID: Record.OID, ArrayOID: Record.Array.OID, Name: "record", Category: PseudoCategory}, fields))
	t.setFields(fields)
	return t
}

// NewComposite returns a named row type.
func NewComposite(oid, arrayOID OID, name, sqlName string, fields []Field) *Type {
	var t *Type
	def := rowDef(Def[Row]{OID: oid, ArrayOID: arrayOID, Name: name, SQLName: sqlName, Category: CompositeCategory}, fields)
	def.parseParts = func(p *Parser, ctx *Context, input []byte, _ Typmod, binary bool) (Row, error) {
		return p.row(t, func(r Row) error {
			if binary {
				return r.appendBinaryFields(p, ctx, input)
			}
			return r.appendFields(p, ctx, input)
		})
	}
	t = build(def)
	t.setFields(fields)
	return t
}

func (t *Type) setFields(fields []Field) {
	t.Fields, t.depth = fields, depthOf(fields)
	if t.Array != nil {
		t.Array.depth = t.depth + 1
	}
}

func rowDef(def Def[Row], fields []Field) Def[Row] {
	def.ParseText = func(*Context, []byte) (Row, error) {
		return Row{}, pgerr.New(pgerr.FeatureNotSupported, "input of anonymous composite types is not implemented")
	}
	def.ParseBinary = def.ParseText
	def.AppendText, def.AppendBinary = appendRowText, appendRowBinary
	def.AppendKey = func(dst []byte, r Row) []byte {
		for _, c := range r.Columns {
			dst = bounded(nil, c.AppendKey(dst, r.Index))
		}
		return append(dst, 0)
	}
	def.Compare = compareRows
	def.Size = func(r Row) (total int) {
		for _, c := range r.Columns {
			total += c.RowBytes(r.Index)
		}
		return total
	}
	def.loops.size = sizeRows
	def.partsOrdered = sync.OnceValue(func() bool { // as types that each hold the last twice would take for ever
		return !slices.ContainsFunc(fields, func(f Field) bool { return !f.Type.Ordered() })
	})
	return def
}

// sizeRows measures rows that follow one another in the same columns together.
func sizeRows(values []Row, rows Selection) (total int) {
	for len(rows) > 0 {
		first, n := &values[rows[0]], 1
		for n < len(rows) && first.Index+n < BatchSize && first.Precedes(&values[rows[n]], n) {
			n++
		}
		rows = rows[n:]
		for _, c := range first.Columns {
			if n == 1 {
				total += c.RowBytes(first.Index)
			} else {
				total += c.Bytes(everyRow[first.Index : first.Index+n])
			}
		}
	}
	return total
}

// Precedes reports whether other is n positions further on in the same columns.
func (r *Row) Precedes(other *Row, n int) bool {
	return other.Index == r.Index+n && len(other.Columns) == len(r.Columns) && unsafe.SliceData(other.Columns) == unsafe.SliceData(r.Columns)
}

// compareRows orders by fields. Anonymous records may differ in their types, and then go by keys.
func compareRows(a, b Row) (order int) {
	for i := 0; order == 0 && i < min(len(a.Columns), len(b.Columns)); i++ {
		if x, y := a.Columns[i], b.Columns[i]; x.Type.Is(y.Type) {
			order = x.Compare(a.Index, y, b.Index)
		} else {
			order = bytes.Compare(x.AppendKey(nil, a.Index), y.AppendKey(nil, b.Index))
		}
	}
	return cmp.Or(order, cmp.Compare(len(a.Columns), len(b.Columns)))
}

func appendRowText(ctx *Context, dst []byte, r Row) []byte {
	dst = append(dst, '(')
	for i, c := range r.Columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		if c.IsNull(r.Index) {
			continue
		}
		start := len(dst)
		dst = bounded(ctx, c.FormatText(ctx, dst, r.Index))
		if needsQuotes(dst[start:], specialInRow) {
			dst = quoteTail(dst, start, '"')
		}
	}
	return append(dst, ')')
}

func appendRowBinary(ctx *Context, dst []byte, r Row) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(r.Columns)))
	for _, c := range r.Columns {
		dst = c.FormatNullable(ctx, binary.BigEndian.AppendUint32(dst, c.Type.OID), r.Index, true)
	}
	return dst
}

// appendFields reads a record literal onto the ends of the row's columns.
func (r Row) appendFields(p *Parser, ctx *Context, text []byte) error {
	malformed := func(detail string) error {
		return pgerr.New(pgerr.InvalidTextRepresentation, `malformed record literal: "%s"`, string(text)).WithDetail("%s", detail)
	}
	rest, ok := bytes.CutPrefix(ctype.TrimASCIISpace(text), []byte("("))
	if !ok {
		return malformed("Missing left parenthesis.")
	}
	for i, c := range r.Columns {
		if rest, ok = bytes.CutPrefix(rest, []byte(",")[:min(i, 1)]); !ok {
			return malformed("Too few columns.")
		}
		value, length := scanRowField(rest)
		if length == len(rest) {
			return malformed("Unexpected end of input.")
		}
		if length == 0 {
			c.AppendNull()
		} else if err := p.field(ctx, r, i, value, false); err != nil {
			return err
		}
		rest = rest[length:]
	}
	if rest, ok = bytes.CutPrefix(rest, []byte(")")); !ok {
		return malformed("Too many columns.")
	}
	if len(rest) > 0 {
		return malformed("Junk after right parenthesis.")
	}
	return nil
}

// scanRowField unescapes the field at the start of text and returns how many bytes it took.
func scanRowField(text []byte) (value []byte, length int) {
	plain := indexSpecial(text, specialInField)
	if plain < len(text) && (text[plain] == ',' || text[plain] == ')') {
		return text[:plain:plain], plain
	}
	if plain == 0 && len(text) > 0 && text[0] == '"' {
		if end := 1 + indexSpecial(text[1:], specialInQuotes); end+1 < len(text) && text[end] == '"' && (text[end+1] == ',' || text[end+1] == ')') {
			return text[1:end:end], end + 1
		}
	}
	quoted := false
	value = make([]byte, 0, min(len(text), 64))
	for i := 0; i < len(text); i++ {
		b, more := text[i], i+1 < len(text)
		switch {
		case more && (b == '\\' || quoted && b == '"' && text[i+1] == '"'):
			i++
			value = append(value, text[i])
		case b == '"':
			quoted = !quoted
		case !quoted && (b == ',' || b == ')'):
			return value, i
		default:
			value = append(value, b)
		}
	}
	return value, len(text)
}

// appendBinaryFields is appendFields for the binary form.
func (r Row) appendBinaryFields(p *Parser, ctx *Context, data []byte) error {
	in := binaryReader{data: data}
	if count := in.int32(); int(count) != len(r.Columns) {
		return pgerr.New(pgerr.DatatypeMismatch, "wrong number of columns: %d, expected %d", count, len(r.Columns))
	}
	for i, c := range r.Columns {
		if oid := OID(in.int32()); oid != c.Type.OID && oid < FirstUserOID && c.Type.OID < FirstUserOID {
			return pgerr.New(pgerr.DatatypeMismatch,
				"binary data has type %d instead of expected %d (%s) in record column %d", oid, c.Type.OID, c.Type, i+1)
		}
		value, present, err := in.field()
		if present {
			err = p.field(ctx, r, i, value, true)
		} else {
			c.AppendNull()
		}
		if err != nil {
			return err
		}
	}
	return in.finish()
}
