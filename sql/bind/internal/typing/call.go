package typing

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/resolve"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Call is a function call whose arguments are bound and whose overload is yet to be chosen.
type Call struct {
	Name    resolve.QualifiedName
	Args    []*expr.Expr
	Names   []string // of the last arguments
	Spread  bool     // the last argument is marked VARIADIC
	At      int32
	implied bool // by some construct, rather than written
}

// Syntax spells a call with the arguments that were given, under their names.
func (c Call) Syntax(e *expr.Expr, chosen coerce.Candidate) *expr.Syntax {
	s := &expr.Syntax{Pieces: []expr.Piece{{Function: &chosen.Routine}, {Text: "("}}}
	for i := range c.Args {
		position, text := i, build.ListSeparator(i)+build.Only(c.Spread && i == len(c.Args)-1, "VARIADIC ")
		if named := i - (len(c.Args) - len(c.Names)); named >= 0 {
			position, text = chosen.Positions[i], text+ident.Quote(c.Names[named])+" => "
		}
		s.Operand(text, e.Args[position])
	}
	return s.Text(")")
}

// Add appends an argument, which may have a name.
func (c *Call) Add(arg *expr.Expr, named *pg.NamedArgExpr) {
	switch {
	case len(c.Args) == MaxArguments:
		panic(pgerr.New(pgerr.TooManyArguments, "cannot pass more than %d arguments to a function", MaxArguments).At(c.At))
	case named == nil && c.Names != nil:
		panic(pgerr.New(pgerr.SyntaxError, "positional argument cannot follow named argument").At(arg.Location()))
	case named != nil && slices.Contains(c.Names, named.Name):
		panic(pgerr.New(pgerr.SyntaxError, `argument name "%s" used more than once`, named.Name).At(named.Location))
	case named != nil:
		c.Names = append(c.Names, named.Name)
	}
	c.Args = append(c.Args, arg)
}

// Builtin calls a system function that some syntax stands for.
func (cl *Caller) Builtin(name string, at int32, args ...*expr.Expr) *expr.Expr {
	c := Call{Name: resolve.QualifiedName{Schema: catalog.SystemSchema, Name: name}, Args: args, At: at, implied: true}
	best := cl.Overloads(c)
	if len(best) != 1 {
		panic(cl.Unresolved(c, len(best) > 1, false))
	}
	return cl.Complete(c, best[0])
}

// Attribute reads value.name as name(value), or returns nil.
func (cl *Caller) Attribute(name string, value *expr.Expr, at int32) *expr.Expr {
	c := Call{Name: resolve.QualifiedName{Name: name}, Args: []*expr.Expr{value}, At: at}
	if best := cl.Overloads(c); len(best) == 1 && best[0].Class == expr.Scalar {
		return cl.Complete(c, best[0])
	}
	return nil
}

// Overloads returns the best overloads for c: none, the one, or those that are equally good.
func (cl *Caller) Overloads(c Call) []coerce.Candidate {
	args := TypesOf(c.Args)
	var candidates []coerce.Candidate
	for _, f := range builtin.Functions(c.Name.Name) {
		if lined, ok := c.lineUp(f); ok && cl.names.SeesFunction(f, c.Name.Schema) && (c.implied || f.Name != NextIdentity) {
			candidates = addCandidate(candidates, lined)
		}
	}
	candidates = cl.addUserFunctions(candidates, c)
	if i := slices.IndexFunc(candidates, func(lined coerce.Candidate) bool { return lined.MatchesExactly(args) }); i >= 0 && candidates[i].User == nil {
		return candidates[i : i+1]
	}
	return coerce.Choose(candidates, args)
}

// addCandidate lets an overload hide a variadic one that takes the same types.
func addCandidate(candidates []coerce.Candidate, c coerce.Candidate) []coerce.Candidate {
	for i, other := range candidates {
		if other.IsVariadic != c.IsVariadic && other.MatchesExactly(c.Params) {
			if other.IsVariadic {
				candidates[i] = c
			}
			return candidates
		}
	}
	return append(candidates, c)
}

func (c Call) lineUp(f *functions.Builtin) (coerce.Candidate, bool) {
	given, declared := len(c.Args), len(f.Args)
	switch {
	case c.Names != nil:
		return c.lineUpByName(f)
	case f.IsVariadic && c.Spread && given == declared:
		params := slices.Clone(f.Args)
		params[given-1] = coerce.SpreadType(params[given-1])
		return coerce.Candidate{Builtin: f, Params: params}, params[given-1] != nil
	case f.IsVariadic && !c.Spread && given > declared:
		return coerce.Candidate{Builtin: f, Params: slices.Concat(f.Args, slices.Repeat(f.Args[declared-1:], given-declared))}, true
	case given <= declared && given >= declared-len(f.Defaults):
		return coerce.Candidate{Builtin: f, Params: f.Args[:given]}, true
	}
	return coerce.Candidate{}, false
}

func (c Call) lineUpByName(f *functions.Builtin) (coerce.Candidate, bool) {
	lined := coerce.Candidate{Builtin: f}
	positional := len(c.Args) - len(c.Names)
	for i := range c.Args {
		position := i
		if i >= positional {
			position = slices.Index(f.ArgNames, c.Names[i-positional])
		}
		if position < 0 || position >= len(f.Args) || slices.Contains(lined.Positions, position) {
			return lined, false
		}
		param := f.Args[position]
		if f.IsVariadic && position == len(f.Args)-1 {
			param = coerce.SpreadType(param)
		}
		lined.Positions, lined.Params = append(lined.Positions, position), append(lined.Params, param)
	}
	for required := range len(f.Args) - len(f.Defaults) {
		if !slices.Contains(lined.Positions, required) {
			return lined, false
		}
	}
	return lined, f.IsVariadic == c.Spread
}

// Complete puts the arguments in the order of the parameters, adds defaults, and converts them.
func (cl *Caller) Complete(c Call, chosen coerce.Candidate) *expr.Expr {
	if chosen.User != nil {
		return cl.completeUserCall(c, chosen)
	}
	args, params := c.Args, chosen.Params
	if chosen.Positions != nil || len(args) < len(chosen.Args) {
		args, params = withDefaults(c, chosen)
	}
	e := cl.apply(chosen.Builtin, params, args)
	if chosen.Via != nil {
		return cl.Builtin(chosen.Name, c.At, cl.casts.widened(args, chosen.Via)...)
	}
	if e.Spread = c.Spread && chosen.IsVariadic; e.Spread {
		last := &e.Args[len(e.Args)-1]
		if *last = build.Underlying(*last); (*last).Type.Elem == nil {
			panic(pgerr.New(pgerr.DatatypeMismatch, "VARIADIC argument must be an array").At((*last).Location()))
		}
	}
	return e.At(c.At)
}

func withDefaults(c Call, chosen coerce.Candidate) ([]*expr.Expr, []*types.Type) {
	args, params := make([]*expr.Expr, len(chosen.Args)), slices.Clone(chosen.Args)
	for i, spelling := range chosen.Defaults {
		args[len(args)-len(chosen.Defaults)+i] = expr.NewConst(types.Unknown.Column(spelling))
	}
	c.place(chosen, args, params)
	return args, params
}

// place puts each argument, and the type that it must take, at the position of its parameter.
func (c Call) place(chosen coerce.Candidate, args []*expr.Expr, params []*types.Type) {
	for i, arg := range c.Args {
		position := i
		if chosen.Positions != nil {
			position = chosen.Positions[i]
		}
		args[position], params[position] = arg, chosen.Params[i]
	}
}

// Signature spells the call as errors do.
func (c Call) Signature() string {
	args := lists.Map(c.Args, func(e *expr.Expr) string { return e.Type.String() })
	for i, name := range c.Names {
		arg := &args[len(args)-len(c.Names)+i]
		*arg = name + " => " + *arg
	}
	return fmt.Sprintf("%s(%s)", c.Name, strings.Join(args, ", "))
}

// Unresolved returns the error for a call that no overload suits, or several alike.
func (cl *Caller) Unresolved(c Call, ambiguous, severalSortKeys bool) *pgerr.Error {
	signature := c.Signature()
	if ambiguous {
		return pgerr.New(pgerr.AmbiguousFunction, "function %s is not unique", signature).At(c.At).
			WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
	}
	e := pgerr.New(pgerr.UndefinedFunction, "function %s does not exist", signature).At(c.At)
	if severalSortKeys {
		return e.WithHint("No aggregate function matches the given name and argument types. Perhaps you misplaced ORDER BY; " +
			"ORDER BY must appear after all regular arguments of the aggregate.")
	}
	e.Hint = "No function matches the given name and argument types. You might need to add explicit type casts."
	overloads := builtin.Functions(c.Name.Name)
	if len(overloads) == 0 || slices.ContainsFunc(overloads, func(f *functions.Builtin) bool { return f.Extension == "" }) {
		return e
	}
	return cl.names.SuggestExtension(e, overloads[0].Extension)
}

// apply converts args, in place, to params, and returns the call of f on them.
func (cl *Caller) apply(f *functions.Builtin, params []*types.Type, args []*expr.Expr) *expr.Expr {
	var in coerce.Instance
	if slices.ContainsFunc(params, coerce.IsPolymorphic) {
		in, _ = coerce.Instantiate(params, TypesOf(args))
	}
	for i, param := range params {
		if param != types.Any {
			args[i] = cl.casts.Implicitly(args[i], in.Actual(param))
		}
	}
	cl.names.NeedExtension(f.Extension)
	return cl.applyCollation(expr.NewCall(&f.Routine, in.Result(f), args...))
}

// NextIdentity is nextval without its check of privileges, so no statement may name it.
const NextIdentity = "pgflat_next_identity"
