package tree

import (
	"reflect"
	"sync"

	"github.com/pgflat/pgflat/internal/expr"
)

// Shell returns a copy of a catalog object that shares its expressions and queries with it. They may be
// replaced, but not changed.
func Shell[T any](object T) T {
	pointer := reflect.ValueOf(object)
	place := reflect.New(pointer.Type()).Elem()
	place.Set(pointer)
	shellerOf(pointer.Type())(place)
	return place.Interface().(T)
}

// A sheller replaces what a place refers to by copies, down to the trees. It is nil for a type that refers
// to nothing else.
type sheller func(place reflect.Value)

var shellers sync.Map // by type

func shellerOf(t reflect.Type) sheller {
	known, ok := shellers.Load(t)
	if !ok {
		known, _ = shellers.LoadOrStore(t, newSheller(t))
	}
	return known.(sheller)
}

func newSheller(t reflect.Type) sheller {
	switch {
	case isLeaf(t), t == reflect.TypeFor[*expr.Expr](), t == reflect.TypeFor[*expr.Query]():
	case t.Kind() == reflect.Pointer:
		return pointerSheller(t.Elem(), shellerOf(t.Elem()))
	case t.Kind() == reflect.Slice:
		return sliceSheller(shellerOf(t.Elem()))
	case t.Kind() == reflect.Struct:
		return structSheller(t)
	}
	return nil
}

func pointerSheller(to reflect.Type, inner sheller) sheller {
	return func(place reflect.Value) {
		if place.IsNil() {
			return
		}
		clone := reflect.New(to)
		clone.Elem().Set(place.Elem())
		if place.Set(clone); inner != nil {
			inner(clone.Elem())
		}
	}
}

func sliceSheller(inner sheller) sheller {
	return func(place reflect.Value) {
		if place.Cap() == 0 {
			return
		}
		place.Set(reflect.AppendSlice(reflect.MakeSlice(place.Type(), 0, place.Len()), place))
		for i := 0; inner != nil && i < place.Len(); i++ {
			inner(place.Index(i))
		}
	}
}

func structSheller(t reflect.Type) sheller {
	var fields []int
	var inner []sheller
	for _, i := range branchesOf(t) {
		if s := shellerOf(t.Field(i).Type); s != nil {
			fields, inner = append(fields, i), append(inner, s)
		}
	}
	if fields == nil {
		return nil
	}
	return func(place reflect.Value) {
		for k, i := range fields {
			inner[k](place.Field(i))
		}
	}
}
