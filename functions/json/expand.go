package json

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/types"
)

func (f flavor[D]) expanders() []functions.Builtin {
	return slices.Concat(
		f.expandersTo("", f.Type, types.Append[D]),
		f.expandersTo("_text", types.Text.Type, func(out *types.Column, part D) {
			types.Append(out, "")
			storeText(out, out.Len()-1, part)
		}),
		[]functions.Builtin{f.expander(f.Name+"_object_keys", types.Text, f.checkKeys, func(out []*types.Column, key string, _ D) {
			types.Append(out[0], key)
		})},
	)
}

// expander returns a function that yields the parts of a document which check accepts: the elements of an array
// or the members of an object. add appends one to the columns.
func (f flavor[D]) expander(name string, result types.Ref, check func(D) error, add func(out []*types.Column, key string, value D)) functions.Builtin {
	return setOf(name, functions.Args(f), result, func(*functions.Site) *expansion[D] {
		x := &expansion[D]{check: check}
		x.addMember = func(key string, value D) bool { add(x.out, key, value); return true }
		x.addElement = func(value D) bool { return x.addMember("", value) }
		return x
	})
}

// An expansion makes its visitors once, as generic code would allocate them for each document.
type expansion[D document[D]] struct {
	document   D
	check      func(D) error
	out        []*types.Column
	addMember  func(string, D) bool
	addElement func(D) bool
}

func (x *expansion[D]) load(r functions.Row) error {
	x.document = functions.Arg[D](r, 0)
	return nil
}

func (x *expansion[D]) fill(out []*types.Column) error {
	if err := x.check(x.document); err != nil {
		return err
	}
	if x.out = out; x.document.Kind() == jsontext.Array {
		x.document.Elements(x.addElement)
	} else {
		x.document.Members(x.addMember)
	}
	return nil
}

// expandersTo returns the functions that yield each part of a container, as add renders it.
func (f flavor[D]) expandersTo(suffix string, result *types.Type, add func(*types.Column, D)) []functions.Builtin {
	elementsName, eachName := f.Name+"_array_elements"+suffix, f.Name+"_each"+suffix
	hasElements := func(d D) error {
		switch kind := d.Kind(); {
		case kind != jsontext.Array && f.isBinary():
			return invalid("cannot extract elements from %s", described(kind))
		case kind != jsontext.Array:
			return invalid("cannot call %s on %s", elementsName, scalarOrNonArray(kind))
		case result.Is(types.Text):
			return d.CheckEscapes()
		}
		return nil
	}
	hasMembers := func(d D) error {
		switch kind := d.Kind(); {
		case kind != jsontext.Object && f.isBinary():
			return invalid("cannot call %s on a non-object", eachName)
		case kind == jsontext.Array:
			return invalid("cannot deconstruct an array as an object")
		case kind.IsScalar():
			return invalid("cannot deconstruct a scalar")
		}
		return d.CheckEscapes()
	}
	value := functions.Out("value", result)
	return []functions.Builtin{
		f.expander(elementsName, result, hasElements, func(out []*types.Column, _ string, value D) { add(out[0], value) }).
			Named("from_json").Returning(value),
		f.expander(eachName, types.Record, hasMembers, func(out []*types.Column, key string, value D) {
			types.Append(out[0], key)
			add(out[1], value)
		}).Named("from_json").Returning(functions.Out("key", types.Text), value),
	}
}

func (f flavor[D]) checkKeys(d D) error {
	if d.Kind() != jsontext.Object {
		return invalid("cannot call %s_object_keys on %s", f.Name, described(d.Kind()))
	}
	return d.CheckEscapes()
}
