package catalog

import (
	"strings"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/types"
)

// Function is a function or procedure that a user has defined.
type Function struct {
	Ident
	// Routine.Args are the types of the input parameters and, for a procedure, of the others too.
	Routine   *expr.Routine
	Params    []Param
	Procedure bool
	Language  Language
	Body      string
	// Inline is the bound form of a Body written after RETURN, if Returns, or BEGIN ATOMIC.
	Inline  []*expr.Query
	Returns bool
	// Settings are in force during a call, each as name=value.
	Settings        []string
	SecurityDefiner bool

	// The rest only advises PostgreSQL's planner.
	Leakproof  bool
	Parallel   string // safe, restricted or unsafe
	Cost, Rows float32
}

// Language is the language of a function's body.
type Language string

// The languages.
const (
	SQL     Language = "sql"
	PLpgSQL Language = "plpgsql"
)

// Param is a parameter of a function.
type Param struct {
	Name    string
	Type    *types.Type
	Mode    ParamMode
	Default *expr.Expr
}

// ParamMode is the direction of a parameter, in the letters of pg_proc.
type ParamMode byte

// The modes of parameters.
const (
	In          ParamMode = 'i'
	Out         ParamMode = 'o'
	InOut       ParamMode = 'b'
	Variadic    ParamMode = 'v'
	TableColumn ParamMode = 't'
)

// IsInput reports whether a caller gives the parameter a value.
func (m ParamMode) IsInput() bool { return m == In || m == InOut || m == Variadic }

// IsOutput reports whether the parameter is part of the result.
func (m ParamMode) IsOutput() bool { return m == Out || m == InOut || m == TableColumn }

// Inputs returns the types of the input parameters, which tell overloads apart.
func (f *Function) Inputs() (inputs []*types.Type) {
	for _, param := range f.Params {
		if param.Mode.IsInput() {
			inputs = append(inputs, param.Type)
		}
	}
	return inputs
}

// Signature returns name(type,...), or the bare name of a DO block.
func (f *Function) Signature() string {
	if f.OID == 0 {
		return f.Name.Name
	}
	var names []string
	for _, t := range f.Inputs() {
		names = append(names, t.String())
	}
	return ident.Quote(f.Name.Name) + "(" + strings.Join(names, ",") + ")"
}

func functionKey(name Name) string { return "f" + name.Schema + "\x00" + name.Name + "\x00" }

// Functions returns the overloads of a name.
func (c *Catalog) Functions(name Name) (overloads []*Function) {
	for _, object := range c.under(functionKey(name)) {
		overloads = append(overloads, object.(*Function))
	}
	return overloads
}
