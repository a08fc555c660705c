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
		[]functions.Builtin{f.expander(f.Name+"_object_keys", types.Text, f.objectKeys)},
	)
}

func (f flavor[D]) expander(name string, result types.Ref, expand func(D, []*types.Column) error) functions.Builtin {
	return setOf(name, functions.Args(f), result, func(*functions.Site) *expansion[D] { return &expansion[D]{expand: expand} })
}

type expansion[D any] struct {
	document D
	expand   func(D, []*types.Column) error
}

func (x *expansion[D]) load(r functions.Row) error {
	x.document = functions.Arg[D](r, 0)
	return nil
}

func (x *expansion[D]) fill(out []*types.Column) error { return x.expand(x.document, out) }

// expandersTo returns the functions that yield each part of a container, as add renders it.
func (f flavor[D]) expandersTo(suffix string, result *types.Type, add func(*types.Column, D)) []functions.Builtin {
	elementsName, eachName := f.Name+"_array_elements"+suffix, f.Name+"_each"+suffix
	elements := func(d D, out []*types.Column) error {
		switch kind := d.Kind(); {
		case kind != jsontext.Array && f.isBinary():
			return invalid("cannot extract elements from %s", described(kind))
		case kind != jsontext.Array:
			return invalid("cannot call %s on %s", elementsName, scalarOrNonArray(kind))
		case result.Is(types.Text):
			if err := d.CheckEscapes(); err != nil {
				return err
			}
		}
		for element := range d.Elements() {
			add(out[0], element)
		}
		return nil
	}
	each := func(d D, out []*types.Column) error {
		switch kind := d.Kind(); {
		case kind != jsontext.Object && f.isBinary():
			return invalid("cannot call %s on a non-object", eachName)
		case kind == jsontext.Array:
			return invalid("cannot deconstruct an array as an object")
		case kind.IsScalar():
			return invalid("cannot deconstruct a scalar")
		}
		return eachMember(d, func(key string, value D) {
			types.Append(out[0], key)
			add(out[1], value)
		})
	}
	value := functions.Out("value", result)
	return []functions.Builtin{
		f.expander(elementsName, result, elements).Named("from_json").Returning(value),
		f.expander(eachName, types.Record, each).Named("from_json").
			Returning(functions.Out("key", types.Text), value),
	}
}

func (f flavor[D]) objectKeys(d D, out []*types.Column) error {
	if d.Kind() != jsontext.Object {
		return invalid("cannot call %s_object_keys on %s", f.Name, described(d.Kind()))
	}
	return eachMember(d, func(key string, _ D) { types.Append(out[0], key) })
}

func eachMember[D document[D]](object D, visit func(string, D)) error {
	if err := object.CheckEscapes(); err != nil {
		return err
	}
	for key, value := range object.Members() {
		visit(key, value)
	}
	return nil
}
