package json

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/types"
)

func (f flavor[D]) accessors() []functions.Builtin {
	rows := slices.Concat(
		f.accessorsTo("", "", f.Type, func(out *types.Column, row int, part D) { types.Values[D](out)[row] = part }),
		f.accessorsTo("_text", ">", types.Text.Type, storeText[D]),
	)
	return append(rows,
		functions.Pure1(f.Name+"_typeof", f.Of, types.Text, func(d D) string { return d.Kind().String() }),
		functions.Strict1(f.Name+"_array_length", f.Of, types.Int4, arrayLength[D]),
	)
}

// accessorsTo returns the ways to reach a part of a document, which store turns into the result.
func (f flavor[D]) accessorsTo(suffix, arrow string, result *types.Type, store func(*types.Column, int, D)) []functions.Builtin {
	accessor := func(name string, step *types.Type, find finder[D]) functions.Builtin {
		return functions.Vectorized(f.Name+name+suffix, functions.Args(f, step), result, func(*functions.Site) functions.Kernel {
			return find.kernel(store)
		})
	}
	rows := []functions.Builtin{
		accessor("_object_field", types.Text.Type, findField[D]).Operator("->"+arrow).Named("from_json", "field_name"),
		accessor("_array_element", types.Int4.Type, f.findElement).Operator("->"+arrow).Named("from_json", "element_index"),
		accessor("_extract_path", types.Text.Type, findByArguments[D]).Variadic().Named("from_json", "path_elems"),
		unnamed(accessor("", textArray.Type, findByArray[D]), "#>"+arrow),
	}
	if result.Is(types.JSONB) {
		rows = append(rows, accessor("_subscript", types.Text.Type, findByArguments[D]).Variadic())
	}
	return rows
}

// finder returns the part of d that the other arguments of a row select.
type finder[D document[D]] func(d D, args []*types.Column, row int) (D, bool)

func (find finder[D]) kernel(store func(*types.Column, int, D)) functions.Kernel {
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		documents := types.Values[D](args[0])
		for _, i := range rows {
			if err := documents[i].CheckEscapes(); err != nil {
				return err
			}
			if part, ok := find(documents[i], args, int(i)); ok {
				store(out, int(i), part)
			} else {
				out.SetNull(int(i))
			}
		}
		return nil
	}
}

func storeText[D document[D]](out *types.Column, row int, part D) {
	if part.Kind() == jsontext.Null {
		out.SetNull(row)
	} else {
		types.Values[string](out)[row] = part.Text()
	}
}

func findField[D document[D]](d D, args []*types.Column, row int) (D, bool) {
	return d.Field(types.Values[string](args[1])[row])
}

// findElement follows PostgreSQL, in which a jsonb scalar is its own only element.
func (f flavor[D]) findElement(d D, args []*types.Column, row int) (D, bool) {
	i := int(types.Values[int32](args[1])[row])
	if f.isBinary() && d.Kind().IsScalar() {
		return d, i == 0 || i == -1
	}
	return d.Element(i)
}

func findByArguments[D document[D]](d D, args []*types.Column, row int) (D, bool) {
	d, ok := d.Trimmed(), true
	for i := 1; ok && i < len(args); i++ {
		d, ok = follow(d, args[i], row)
	}
	return d, ok
}

func findByArray[D document[D]](d D, args []*types.Column, row int) (D, bool) {
	path, lo, hi := types.Values[types.Array](args[1])[row].Span()
	d, ok := d.Trimmed(), true
	for i := lo; ok && i < hi; i++ {
		d, ok = follow(d, path, i)
	}
	return d, ok
}

// follow takes one step of a path: a key or, in an array, a position.
func follow[D document[D]](d D, steps *types.Column, row int) (D, bool) {
	if steps.IsNull(row) {
		return d, false
	}
	step := types.Values[string](steps)[row]
	if d.Kind() != jsontext.Array {
		return d.Field(step)
	}
	i, ok := jsonb.ParseIndex(step)
	if !ok {
		return d, false
	}
	return d.Element(i)
}

func arrayLength[D document[D]](d D) (int32, error) {
	if d.Kind() != jsontext.Array {
		return 0, invalid("cannot get array length of %s", scalarOrNonArray(d.Kind()))
	}
	return int32(d.Len()), nil
}

func scalarOrNonArray(kind jsontext.Kind) string {
	if kind.IsScalar() {
		return "a scalar"
	}
	return "a non-array"
}
