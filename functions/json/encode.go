package json

import (
	"cmp"
	"strconv"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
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
	if functions.ArgOr(r, 1, false) {
		return e.spaced(cell{r.Columns[0], r.Index}, prettyArray, prettyObject)
	}
	return e.value(cell{r.Columns[0], r.Index})
}

// writing returns a function whose result is what write produces.
func (f flavor[D]) writing(name string, args []*types.Type, write func(*encoder, functions.Row) error) functions.Builtin {
	return functions.Stateful(name, args, f.Of, func(site *functions.Site) func(functions.Row) (D, error) {
		e := f.newEncoder(site.Context)
		return func(r functions.Row) (D, error) {
			e.Reset()
			if err := write(e, r); err != nil {
				return "", err
			}
			return f.result(e)
		}
	}).Stable()
}

// cell is one SQL value.
type cell struct {
	column *types.Column
	row    int
}

func (c cell) isNull() bool { return c.column.IsNull(c.row) }

func valueOf[T any](c cell) T { return types.Values[T](c.column)[c.row] }

// encoder writes SQL values as JSON.
type encoder struct {
	writer
	ctx, iso *types.Context
	text     []byte // of the last scalar
	depth    int
}

func (f flavor[D]) newEncoder(ctx *types.Context) *encoder {
	return &encoder{writer: f.newWriter(), ctx: ctx}
}

func (f flavor[D]) result(w writer) (D, error) {
	v, err := w.result()
	return D(v), err
}

func (e *encoder) value(c cell) error { return e.spaced(c, compactArray, compactObject) }

// spaced writes a value with the given spacing at its outermost level.
func (e *encoder) spaced(c cell, array, object *spacing) (err error) {
	switch t := c.column.Type.Underlying(); {
	case c.isNull():
		e.Scalar(jsontext.Null, "null")
	case t.Is(types.JSONB):
		e.addJSONB(valueOf[jsonb.Value](c))
	case t.Is(types.JSON):
		err = e.addJSON(valueOf[jsontext.Value](c))
	case t.Category == types.ArrayCategory:
		a := valueOf[types.Array](c)
		err = e.array(a, a.Dims(), 0, array)
	case isRow(t):
		err = e.record(valueOf[types.Row](c), object)
	default:
		e.Scalar(e.scalar(c))
	}
	if err != nil {
		return err
	}
	if e.Size() < memory.Large {
		return nil
	}
	return cmp.Or(e.Err(), checkSize(e.writer), e.ctx.Poll())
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

// scalar returns the kind of a value and its text, which is valid until the next call.
func (e *encoder) scalar(c cell) (jsontext.Kind, string) {
	t, ctx := c.column.Type.Underlying(), e.ctx
	switch {
	case t.Is(types.Text):
		return jsontext.String, valueOf[string](c)
	case t.Is(types.Bool):
		return jsontext.Boolean, strconv.FormatBool(valueOf[bool](c))
	case t.Is(types.TimestampTZ) || t.Is(types.Timestamp) || t.Is(types.Date):
		if e.iso == nil {
			e.iso = &types.Context{Settings: datetime.Settings{Zone: ctx.Zone, DateStyle: datetime.XSD}}
		}
		ctx = e.iso
	}
	e.text = c.column.FormatText(ctx, e.text[:0], c.row)
	text := raw.String(e.text)
	if isNumber(t) && text[len(text)-1] <= '9' { // NaN and the infinities end in a letter
		return jsontext.Number, text
	}
	return jsontext.String, text
}

func elementOf(a types.Array, i int) cell {
	elements, row := a.At(i)
	return cell{elements, row}
}

// array writes the part of an array that spans dims. It is number ordinal among such parts.
func (e *encoder) array(a types.Array, dims []types.Dimension, ordinal int, s *spacing) (err error) {
	e.openSpaced(s)
	for i := 0; len(dims) > 0 && i < int(dims[0].Length); i++ {
		if at := ordinal*int(dims[0].Length) + i; len(dims) == 1 {
			err = e.value(elementOf(a, at))
		} else {
			err = e.array(a, dims[1:], at, compactArray)
		}
		if err != nil {
			return err
		}
	}
	e.Close()
	return nil
}

func (e *encoder) record(r types.Row, s *spacing) error {
	if e.depth >= limit.JSONDepth.Get() {
		return pgerr.TooDeep()
	}
	e.depth++
	e.openSpaced(s)
	for i, c := range r.Columns {
		e.Key(r.Type.Fields[i].Name)
		if err := e.value(cell{c, r.Index}); err != nil {
			return err
		}
	}
	e.Close()
	e.depth--
	return nil
}
