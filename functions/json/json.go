// Package json holds the functions, operators and aggregates of json, jsonb and jsonpath.
//
// What json and jsonb share is written once over a [flavor]. Constructors write JSON text with the
// spacing that json shows; a jsonb result is that text, parsed.
package json

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/pgflat/pgflat/functions"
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
	Elements() iter.Seq[D]
	Members() iter.Seq2[string, D]
	CheckEscapes() error
}

// flavor is json or jsonb.
type flavor[D document[D]] struct {
	types.Of[D]
	// fromText borrows well-formed text.
	fromText func(text []byte) (D, error)
}

var (
	textual = flavor[jsontext.Value]{types.JSON, func(text []byte) (jsontext.Value, error) {
		return jsontext.Value(text), checkLength(text)
	}}
	binary = flavor[jsonb.Value]{types.JSONB, func(text []byte) (jsonb.Value, error) {
		return jsonb.Parse(unsafe.String(unsafe.SliceData(text), len(text)))
	}}
)

func (f flavor[D]) builtins() []functions.Builtin {
	return slices.Concat(f.accessors(), f.expanders(), f.constructors(), f.aggregates(), f.populators())
}

func (f flavor[D]) isBinary() bool { return f.Is(types.JSONB) }

// either chooses between the wordings of json and jsonb.
func (f flavor[D]) either(forJSON, forJSONB string) string {
	if f.isBinary() {
		return forJSONB
	}
	return forJSON
}

var textArray = types.Text.ArrayOf()

func invalid(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

func checkLength(text []byte) error {
	if len(text) > types.MaxValueBytes {
		return pgerr.New(pgerr.ProgramLimitExceeded, "string buffer exceeds maximum allowed length (%d bytes)", types.MaxValueBytes)
	}
	return nil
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
