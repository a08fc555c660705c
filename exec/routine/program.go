package routine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Program is a parsed body. Its first variables are the function's parameters.
type Program struct {
	function  *catalog.Function
	signature string
	variables []variable
	outputs   []int // the variables that are OUT parameters
	found     int   // the variable FOUND, which those of a trigger follow
	named     []triggerVariable
	conflict  bind.Conflict
	body      step

	fragments []*query // the statements and expressions of the body
	places    []place  // of the statements of a SQL function
	acts      bool     // a statement may have an effect other than to fail
	idle      []*frame // of calls that have ended
}

// variable is what is known of a variable before it has a type.
type variable struct {
	name              string
	constant, notNull bool
	cursor            *boundCursor
}

// step runs a statement. EXIT, CONTINUE and RETURN leave it as errors do.
type step func(*frame) error

// resultName is the variable that has the actual type of a polymorphic result.
const resultName = "$0"

// Compile parses a function's body.
func Compile(function *catalog.Function) (*Program, error) {
	p := &Program{function: function, signature: function.Signature()}
	names := &scope{label: function.Name.Name}
	for i, param := range function.Params {
		p.variables = append(p.variables, variable{name: cmp.Or(param.Name, fmt.Sprintf("$%d", i+1))})
		if param.Mode.IsOutput() {
			p.outputs = append(p.outputs, i)
		}
		if function.Language == catalog.PLpgSQL || param.Mode.IsInput() {
			names.add(param.Name, i)
			names.numbered = append(names.numbered, i)
		}
	}
	if function.Language == catalog.SQL {
		return p, p.parseSQL(names)
	}
	if coerce.IsPolymorphic(function.Routine.Result) {
		names.add(resultName, len(p.variables))
		p.variables = append(p.variables, variable{name: resultName})
	}
	return p, p.parsePLpgSQL(names)
}

// Call runs the program on one row of each argument, and appends the result or results to out.
func (p *Program) Call(host Host, args []*types.Column, row int, out *types.Column) error {
	if out.Type.Is(types.Trigger) {
		return pgerr.New(pgerr.FeatureNotSupported, "trigger functions can only be called as triggers")
	}
	f := p.newFrame(host, out)
	for i := range p.function.Params {
		if p.function.Params[i].Mode.IsInput() {
			f.set(i, args[0], row)
			f.types[i].Type, args = args[0].Type, args[1:]
		} else {
			if p.function.Procedure {
				args = args[1:]
			}
			f.types[i].Type = p.outputType(i, out.Type)
			f.setNull(i, f.types[i].Type)
		}
	}
	if slot := len(p.function.Params); slot < len(p.variables) && p.variables[slot].name == resultName {
		f.types[slot].Type = out.Type
		f.setNull(slot, out.Type)
	}
	return f.run()
}

// OnlyReads reports whether the program has no effect but to fail, given a test of what each of its queries uses.
func (p *Program) OnlyReads(isSuspect func(parse.Usage) bool) bool {
	return !p.acts && !slices.ContainsFunc(p.fragments, func(q *query) bool {
		usage := parse.Uses(q.node)
		return usage.Writes || isSuspect(usage)
	})
}

// outputType returns the actual type of an OUT parameter, which may be declared polymorphic.
func (p *Program) outputType(param int, result *types.Type) *types.Type {
	if p.returnsOutputRow() {
		return result.Fields[slices.Index(p.outputs, param)].Type
	}
	return result
}

func (p *Program) returnsOutputRow() bool {
	return len(p.outputs) > 1 || len(p.outputs) == 1 && p.function.Procedure
}

func (p *Program) returnsSet() bool { return p.function.Routine.Class == expr.SetReturning }

// within adds a line of context to an error, whose position means nothing to the client.
func within(err error, context string) *pgerr.Error {
	const mostContext = 8 << 10 // deep recursion would make it quadratic
	e := pgerr.From(err)
	if e.Position = 0; e.Where == "" {
		e.Where = context
	} else if len(e.Where) < mostContext {
		e.Where += "\n" + context
	}
	return e
}
