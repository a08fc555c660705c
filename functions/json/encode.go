package json

import (
	"unsafe"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var conversions = []functions.Builtin{
	textual.writing("array_to_json", functions.Args(types.AnyArray), writeOuter),
	textual.writing("array_to_json", functions.Args(types.AnyArray, types.Bool), writeOuter),
	textual.writing("row_to_json", functions.Args(types.Record), writeOuter),
	textual.writing("row_to_json", functions.Args(types.Record, types.Bool), writeOuter),
}

// writeOuter writes the first argument, on several lines if there is a second that is true.
func writeOuter(e *encoder, r functions.Row) error {
	separator := ","
	if functions.ArgOr(r, 1, false) {
		separator = ",\n "
	}
	return e.separated(r.Columns[0], r.Index, separator)
}

// writing returns a function whose result is the text that write produces.
func (f flavor[D]) writing(name string, args []*types.Type, write func(*encoder, functions.Row) error) functions.Builtin {
	return functions.Stateful(name, args, f.Of, func(site *functions.Site) func(functions.Row) (D, error) {
		e := &encoder{ctx: site.Context}
		return func(r functions.Row) (D, error) {
			e.out = e.out[:0]
			if err := write(e, r); err != nil {
				return "", err
			}
			return f.fromText(e.out)
		}
	}).Stable()
}

// encoder writes SQL values as JSON text.
type encoder struct {
	ctx   *types.Context
	out   []byte
	text  []byte // the text form of a value, before it is quoted
	iso   *types.Context
	depth int
}

func (e *encoder) write(s string) { e.out = append(e.out, s...) }

func (e *encoder) value(c *types.Column, row int) error { return e.separated(c, row, ",") }

// separated writes a value with separator between its outermost parts.
func (e *encoder) separated(c *types.Column, row int, separator string) error {
	switch t := c.Type.Underlying(); {
	case c.IsNull(row):
		e.write("null")
	case t.Is(types.Text):
		e.out = jsontext.AppendQuoted(e.out, types.Values[string](c)[row])
	case isDocument(t):
		e.out = c.FormatText(e.ctx, e.out, row)
	case t.Category == types.ArrayCategory:
		a := types.Values[types.Array](c)[row]
		return e.array(a.Elements, a.Dims, 0, separator)
	case isRow(t):
		return e.record(types.Values[types.Row](c)[row], separator)
	default:
		if text, bare := e.scalar(c, row); bare {
			e.write(text)
		} else {
			e.out = jsontext.AppendQuoted(e.out, text)
		}
	}
	return checkLength(e.out)
}

func isDocument(t *types.Type) bool { return t.Is(types.JSON) || t.Is(types.JSONB) }

func isRow(t *types.Type) bool { return t.Category == types.CompositeCategory || t.Is(types.Record) }

func isStructured(t *types.Type) bool {
	return t.Category == types.ArrayCategory || isRow(t.Underlying())
}

func isNumber(t *types.Type) bool {
	switch t.OID {
	case types.Int4.OID, types.Int8.OID, types.Float8.OID, types.Numeric.OID, types.Float4.OID, types.Int2.OID:
		return true
	}
	return false
}

// scalar returns the text of a value, valid until the next call, and whether it needs no quotes.
func (e *encoder) scalar(c *types.Column, row int) (text string, bare bool) {
	t, ctx := c.Type.Underlying(), e.ctx
	switch {
	case t.Is(types.Bool) && types.Values[bool](c)[row]:
		return "true", true
	case t.Is(types.Bool):
		return "false", true
	case t.Is(types.TimestampTZ) || t.Is(types.Timestamp) || t.Is(types.Date):
		if e.iso == nil {
			e.iso = &types.Context{Settings: datetime.Settings{Zone: ctx.Zone, DateStyle: datetime.XSD}}
		}
		ctx = e.iso
	}
	e.text = c.FormatText(ctx, e.text[:0], row)
	text = unsafe.String(unsafe.SliceData(e.text), len(e.text))
	// NaN and the infinities end in a letter.
	return text, isNumber(t) && text[len(text)-1] <= '9'
}

func (e *encoder) key(c *types.Column, row int) error {
	if isStructured(c.Type) || isDocument(c.Type.Underlying()) {
		return invalid("key value must be scalar, not array, composite, or json")
	}
	text, _ := e.scalar(c, row)
	e.out = jsontext.AppendQuoted(e.out, text)
	return nil
}

// array writes the part of an array that spans dims. It is number ordinal among such parts.
func (e *encoder) array(elements *types.Column, dims []types.Dimension, ordinal int, separator string) (err error) {
	e.write("[")
	for i := 0; err == nil && len(dims) > 0 && i < int(dims[0].Length); i++ {
		if i > 0 {
			e.write(separator)
		}
		if at := ordinal*int(dims[0].Length) + i; len(dims) == 1 {
			err = e.value(elements, at)
		} else {
			err = e.array(elements, dims[1:], at, ",")
		}
	}
	e.write("]")
	return err
}

func (e *encoder) record(r types.Row, separator string) (err error) {
	if e.depth == jsontext.MaxDepth {
		return pgerr.TooDeep()
	}
	e.depth++
	e.write("{")
	for i := 0; err == nil && i < len(r.Columns); i++ {
		if i > 0 {
			e.write(separator)
		}
		e.out = append(jsontext.AppendQuoted(e.out, r.Type.Fields[i].Name), ':')
		err = e.value(r.Columns[i], r.Index)
	}
	e.write("}")
	e.depth--
	return err
}
