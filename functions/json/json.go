// Package json holds the functions, operators and aggregates of json, jsonb and jsonpath.
//
// Functions named sqljson_* stand behind the SQL/JSON syntax, which the binder spells out.
//
// Invariant: what json and jsonb share is written once, over a flavor that reads either and a writer that
// makes either. So they differ only where those do.
package json

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Builtins is the family's table.
var Builtins = slices.Concat(textual.builtins(), binary.builtins(), conversions, predicates, edits, casts, pathQueries, validators, queries)

// document is a value of json or jsonb.
type document[D any] interface {
	~string
	Kind() jsontext.Kind
	Text() string
	Trimmed() D
	Len() int
	Field(name string) (D, bool)
	Element(i int) (D, bool)
	Elements(yield func(D) bool)
	Members(yield func(string, D) bool)
	CheckEscapes() error
}

// flavor is json or jsonb.
type flavor[D document[D]] struct {
	types.Of[D]
	newWriter func() writer
}

var (
	textual = flavor[jsontext.Value]{types.JSON, func() writer { return new(textWriter) }}
	binary  = flavor[jsonb.Value]{types.JSONB, func() writer { return new(binaryWriter) }}
)

func (f flavor[D]) builtins() []functions.Builtin {
	return slices.Concat(f.accessors(), f.expanders(), f.constructors(), f.aggregates(), f.populators())
}

func (f flavor[D]) isBinary() bool { return f.Is(types.JSONB) }

var textArray = types.Text.ArrayOf()

func invalid(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

// described names a kind in a message.
func described(kind jsontext.Kind) string {
	if kind.IsScalar() {
		return "a scalar"
	}
	return "an " + kind.String()
}

// unnamed makes a row an operator that is not also a function.
func unnamed(b functions.Builtin, symbol string) functions.Builtin {
	b.Name = ""
	return b.Operator(symbol)
}

// setCall is a call of a set-returning function: load reads its arguments, and fill yields its rows.
type setCall interface {
	load(r functions.Row) error
	fill(out []*types.Column) error
}

// setOf is functions.SetOf for a function that is often called once for each row of a table. It
// copies no arguments, and the calls at one site share their state.
func setOf[C setCall](name string, args []*types.Type, result types.Ref, newCall func(*functions.Site) C) functions.Builtin {
	b := functions.Declare(expr.SetReturning, name, args, result)
	b.NewGenerator = func(site *functions.Site) functions.Generator {
		c := newCall(site)
		stream := func(out []*types.Column) (bool, error) { return true, c.fill(out) }
		return func(r functions.Row) (functions.Stream, error) { return stream, c.load(r) }
	}
	return b
}
