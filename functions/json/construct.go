package json

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

func (f flavor[D]) constructors() []functions.Builtin {
	rows := []functions.Builtin{
		f.writing("to_"+f.Name, functions.Args(types.AnyElement), writeOuter),
		immutable(f.writing(f.Name+"_object", functions.Args(textArray), f.objectOfPairs)),
		immutable(f.writing(f.Name+"_object", functions.Args(textArray, textArray), f.objectOfLists)),
	}
	builder := func(name string, write func(*encoder, functions.Row) error) {
		rows = append(rows, f.writing(name, nil, write), f.writing(name, functions.Args(types.Any), write).Variadic().AcceptsNull())
	}
	for _, v := range variants {
		builder(f.Name+"_build_object"+v.suffix(), func(e *encoder, r functions.Row) error { return f.buildObject(e, r, v) })
		if !v.unique {
			builder(f.Name+"_build_array"+v.suffix(), v.buildArray)
		}
	}
	return rows
}

func immutable(b functions.Builtin) functions.Builtin {
	b.Volatility = expr.Immutable
	return b
}

// variant is how a constructor or aggregate treats duplicate keys and NULL values.
type variant struct{ unique, absentOnNull bool }

var variants = []variant{{false, false}, {false, true}, {true, false}, {true, true}}

func (v variant) suffix() (suffix string) {
	if v.unique {
		suffix = "_unique"
	}
	if v.absentOnNull {
		suffix += "_strict"
	}
	return suffix
}

func (v variant) element(e *encoder, c cell) error {
	if v.absentOnNull && c.isNull() {
		return nil
	}
	return e.value(c)
}

func (v variant) buildArray(e *encoder, r functions.Row) error {
	e.openSpaced(builtArray)
	for _, c := range r.Columns {
		if err := v.element(e, cell{c, r.Index}); err != nil {
			return err
		}
	}
	return nil
}

func (f flavor[D]) buildObject(e *encoder, r functions.Row, v variant) error {
	if len(r.Columns)%2 != 0 {
		return invalid("argument list must have even number of elements").
			WithHint("The arguments of %s_build_object() must consist of alternating keys and values.", f.Name)
	}
	var keys keySet
	e.openSpaced(builtObject)
	for i := 0; i < len(r.Columns); i += 2 {
		if r.IsNull(i) && f.isBinary() {
			return invalid("argument %d: key must not be null", i+1)
		}
		if err := f.member(e, &keys, v, cell{r.Columns[i], r.Index}, cell{r.Columns[i+1], r.Index}); err != nil {
			return err
		}
	}
	return nil
}

// member writes a key and its value. A key must be unique even if its member is left out.
func (f flavor[D]) member(e *encoder, keys *keySet, v variant, key, value cell) error {
	switch t := key.column.Type.Underlying(); {
	case key.isNull():
		return pgerr.New(pgerr.NullValueNotAllowed, "null value not allowed for object key")
	case v.absentOnNull && !v.unique && value.isNull():
		return nil
	case isStructured(t) || isDocument(t):
		return invalid("key value must be scalar, not array, composite, or json")
	}
	_, name := e.scalar(key)
	switch repeated := v.unique && !keys.add(name); {
	case repeated && f.isBinary():
		return errDuplicateKey("")
	case repeated:
		return errDuplicateKey(string(jsontext.AppendQuoted([]byte(": "), name)))
	case v.absentOnNull && value.isNull():
		return nil
	}
	e.Key(name)
	return e.value(value)
}

func errSubscripts(message string) error { return pgerr.New(pgerr.ArraySubscriptError, "%s", message) }

const wrongSubscriptCount = "wrong number of array subscripts"

func (f flavor[D]) objectOfPairs(e *encoder, r functions.Row) error {
	a := functions.Arg[types.Array](r, 0)
	switch {
	case a.Rank() > 2:
		return errSubscripts(wrongSubscriptCount)
	case a.Rank() == 2 && a.Dims()[1].Length != 2:
		return errSubscripts("array must have two columns")
	case a.Len()%2 != 0:
		return errSubscripts("array must have even number of elements")
	}
	return f.objectOf(e, a.Len()/2, func(i int) (key, value cell) { return elementOf(a, 2*i), elementOf(a, 2*i+1) })
}

func (f flavor[D]) objectOfLists(e *encoder, r functions.Row) error {
	keys, values := functions.Arg[types.Array](r, 0), functions.Arg[types.Array](r, 1)
	switch {
	case keys.Rank() > 1 || keys.Rank() != values.Rank():
		return errSubscripts(wrongSubscriptCount)
	case keys.Len() != values.Len():
		return errSubscripts("mismatched array dimensions")
	}
	return f.objectOf(e, keys.Len(), func(i int) (key, value cell) { return elementOf(keys, i), elementOf(values, i) })
}

func (f flavor[D]) objectOf(e *encoder, count int, pair func(int) (key, value cell)) error {
	e.openSpaced(builtObject)
	for i := range count {
		key, value := pair(i)
		if err := f.member(e, nil, variant{}, key, value); err != nil {
			return err
		}
	}
	return nil
}
