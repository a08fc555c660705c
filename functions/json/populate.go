package json

import (
	"cmp"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

func (f flavor[D]) populators() []functions.Builtin {
	withBase := functions.Args(types.AnyElement, f)
	if !f.isBinary() {
		withBase = append(withBase, types.Bool.Type) // PostgreSQL keeps this flag, which means nothing
	}
	rows := []functions.Builtin{
		populator[D]{f.Name + "_populate_record", 1}.one(withBase, types.AnyElement).AcceptsNull(),
		populator[D]{f.Name + "_populate_recordset", 1}.many(withBase, types.AnyElement),
		populator[D]{f.Name + "_to_record", 0}.one(functions.Args(f), types.Record),
		populator[D]{f.Name + "_to_recordset", 0}.many(functions.Args(f), types.Record),
	}
	if f.isBinary() {
		valid := populator[D]{"jsonb_populate_record", 1}.valid
		return append(rows, functions.Rowwise("jsonb_populate_record_valid", withBase, types.Bool, valid).AcceptsNull().Stable())
	}
	for i := range rows[:2] {
		rows[i] = rows[i].Named("base", "from_json", "use_json_as_text").Default("false")
	}
	return rows
}

// populator is a function that makes rows of objects.
type populator[D document[D]] struct {
	name     string
	document int // which argument it is; an argument before it is the base row
}

// shape returns the type of the rows, given as t or else by the base row, and that row.
func (p populator[D]) shape(r functions.Row, t *types.Type) (_ *types.Type, base *types.Row, _ error) {
	if t = t.Underlying(); !isRow(t) {
		return nil, nil, pgerr.New(pgerr.DatatypeMismatch, "first argument of %s must be a row type", p.name)
	}
	if p.document > 0 {
		base = rowAt(r.Columns[0], r.Index)
	}
	switch known := t.Fields != nil || t.Category == types.CompositeCategory; {
	case !known && base == nil:
		return nil, nil, pgerr.New(pgerr.FeatureNotSupported, "could not determine row type for result of %s", p.name).
			WithHint("Provide a non-null record argument, or call the function in the FROM clause using a column definition list.")
	case !known:
		return base.Type, base, nil
	case base != nil:
		return t, base, checkShape(base.Type.Fields, t.Fields)
	}
	return t, nil, nil
}

// checkShape compares the fields of a base row with those of a column definition list.
func checkShape(returned, expected []types.Field) error {
	mismatch := func(detail string, args ...any) error {
		return pgerr.New(pgerr.DatatypeMismatch, "function return row and query-specified return row do not match").WithDetail(detail, args...)
	}
	if len(returned) != len(expected) {
		return mismatch("Returned row contains %d attributes, but query expects %d.", len(returned), len(expected))
	}
	for i, field := range returned {
		if !field.Type.Is(expected[i].Type) {
			return mismatch("Returned type %s at ordinal position %d, but query expects %s.", field.Type, i+1, expected[i].Type)
		}
	}
	return nil
}

func (p populator[D]) one(args []*types.Type, result types.Ref) functions.Builtin {
	return functions.Vectorized(p.name, args, result, func(site *functions.Site) functions.Kernel {
		return func(args []*types.Column, rows types.Selection, out *types.Column) error {
			calls := &functions.Calls{Site: site, Columns: args}
			for _, i := range rows {
				r := functions.Row{Calls: calls, Index: int(i)}
				t, base, err := p.shape(r, site.Result)
				switch {
				case err != nil:
				case r.IsNull(p.document):
					out.Set(r.Index, args[0], r.Index)
				default:
					types.Values[types.Row](out)[i], err = p.record(r, t, base)
				}
				if err != nil {
					return err
				}
			}
			return nil
		}
	}).Stable()
}

func (p populator[D]) record(r functions.Row, t *types.Type, base *types.Row) (types.Row, error) {
	d := functions.Arg[D](r, p.document)
	if err := d.CheckEscapes(); err != nil {
		return types.Row{}, err
	}
	return decoder[D]{r.Context}.record(t, d, base)
}

func (p populator[D]) valid(r functions.Row) (bool, error) {
	t, base, err := p.shape(r, r.Args[0])
	switch {
	case err != nil:
		return false, err
	case r.IsNull(p.document) && base == nil:
		return false, functions.ErrNull
	case r.IsNull(p.document):
		return true, nil
	}
	_, err = p.record(r, t, base)
	return err == nil, nil
}

func (p populator[D]) many(args []*types.Type, result types.Ref) functions.Builtin {
	return functions.SetOf(p.name, args, result, func(r functions.Row, out []*types.Column) error {
		if r.Result.Base != nil {
			return pgerr.Unsupported(p.name + " for a domain")
		}
		t, base, err := p.shape(r, r.Result)
		if err != nil || r.IsNull(p.document) {
			return err
		}
		array, c := functions.Arg[D](r, p.document), decoder[D]{r.Context}
		if err := p.checkArray(array, r.Args[p.document]); err != nil {
			return err
		}
		for object := range array.Elements {
			switch {
			case object.Kind() != jsontext.Object:
				err = invalid("argument of %s must be an array of objects", p.name)
			case len(r.Result.Fields) > 0:
				err = c.fields(out, t.Fields, object, base)
			default:
				err = c.value(out[0], functions.Out("", t), object, base)
			}
			if err = cmp.Or(err, r.Interrupted()); err != nil {
				return err
			}
		}
		return nil
	}).AcceptsNull().Stable()
}

func (p populator[D]) checkArray(d D, t *types.Type) error {
	switch {
	case d.Kind() == jsontext.Array:
		return d.CheckEscapes()
	case t.Is(types.JSONB):
		return invalid("cannot call %s on a non-array", p.name)
	}
	return invalid("cannot call %s on %s", p.name, described(d.Kind()))
}
