package json

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// decoder turns the parts of a document into SQL values.
type decoder[D document[D]] struct{ ctx *types.Context }

// value appends d to out as a value of field. base gives a row the fields that d lacks.
func (c decoder[D]) value(out *types.Column, field types.Field, d D, base *types.Row) error {
	for field.Type.Base != nil {
		field.Type, field.Typmod = field.Type.Base, field.Type.BaseTypmod
	}
	switch kind := d.Kind(); {
	case kind == jsontext.Null:
		out.AppendNull()
		return nil
	case kind == jsontext.String && isDocument(field.Type):
		return out.ParseText(c.ctx, jsontext.AppendQuoted(nil, d.Text()), field.Typmod)
	case kind != jsontext.String && isStructured(field.Type):
		return c.structure(out, field, d, base)
	}
	return out.ParseText(c.ctx, borrowed(d.Text()), field.Typmod)
}

// structure is value for a field that is an array or a row, and not a domain.
func (c decoder[D]) structure(out *types.Column, field types.Field, d D, base *types.Row) error {
	if elem := field.Type.Elem; elem != nil {
		a := arrayDecoder[D]{decoder: c, element: types.Field{Type: elem, Typmod: field.Typmod}, key: field.Name}
		return a.decode(out, d)
	}
	row, err := c.record(field.Type, d, base)
	if err == nil {
		types.Append(out, row)
	}
	return err
}

func (c decoder[D]) record(t *types.Type, d D, base *types.Row) (types.Row, error) {
	row := types.Row{Type: t, Columns: make([]*types.Column, len(t.Fields))}
	for i, field := range t.Fields {
		row.Columns[i] = field.Type.NewColumn(1)
	}
	return row, c.fields(row.Columns, t.Fields, d, base)
}

// fields appends to each column the member that its field names.
func (c decoder[D]) fields(out []*types.Column, fields []types.Field, d D, base *types.Row) error {
	if d.Kind() != jsontext.Object {
		return invalid("cannot call populate_composite on %s", described(d.Kind()))
	}
	for i, field := range fields {
		switch member, ok := d.Field(field.Name); {
		case ok:
			var inner *types.Row
			if base != nil {
				inner = rowAt(base.Columns[i], base.Index)
			}
			if err := c.value(out[i], field, member, inner); err != nil {
				return err
			}
		case base != nil:
			out[i].AppendRow(base.Columns[i], base.Index)
		default:
			out[i].AppendNull()
		}
	}
	return nil
}

// rowAt returns a value of c if it is a row, and otherwise nil.
func rowAt(c *types.Column, i int) *types.Row {
	if c.IsNull(i) || !isRow(c.Type.Underlying()) {
		return nil
	}
	return &types.Values[types.Row](c)[i]
}

// arrayDecoder reads nested arrays, whose first elements set the dimensions.
type arrayDecoder[D document[D]] struct {
	decoder[D]
	element types.Field
	key     string // of the member that holds the array, if any

	dims     []types.Dimension
	elements *types.Column
}

func (a *arrayDecoder[D]) decode(out *types.Column, d D) error {
	for first, ok := d, true; ok && first.Kind() == jsontext.Array; first, ok = first.Element(0) {
		a.dims = append(a.dims, types.Dimension{Length: int32(first.Len()), Lower: 1})
		if _, err := types.CountElements(a.dims); err != nil {
			return err
		}
	}
	a.elements = a.element.Type.NewColumn(0)
	if err := a.dimension(d, nil); err != nil {
		return err
	}
	types.Append(out, types.NewArray(a.elements).Shaped(a.dims...))
	return nil
}

// dimension reads the array at the given positions within the outer dimensions.
func (a *arrayDecoder[D]) dimension(d D, positions []int) (err error) {
	if d.Kind() != jsontext.Array {
		return a.errNotArray(positions)
	}
	level, count := len(positions), 0
	for element := range d.Elements {
		if level == len(a.dims)-1 {
			err = a.value(a.elements, a.element, element, nil)
		} else {
			err = a.dimension(element, append(slices.Clip(positions), count))
		}
		if count++; err != nil {
			return err
		}
	}
	if count != int(a.dims[level].Length) {
		return pgerr.New(pgerr.InvalidTextRepresentation, "malformed JSON array").
			WithDetail("Multidimensional arrays must have sub-arrays with matching dimensions.")
	}
	return nil
}

func (a *arrayDecoder[D]) errNotArray(positions []int) error {
	err := pgerr.New(pgerr.InvalidTextRepresentation, "expected JSON array")
	subscripts := strings.ReplaceAll(fmt.Sprint(positions), " ", "][")
	switch {
	case len(positions) > 0 && a.key != "":
		return err.WithHint(`See the array element %s of key "%s".`, subscripts, a.key)
	case len(positions) > 0:
		return err.WithHint("See the array element %s.", subscripts)
	case a.key != "":
		return err.WithHint(`See the value of key "%s".`, a.key)
	}
	return err
}
