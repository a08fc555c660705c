package bind

import (
	"cmp"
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
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/storage/catalog"
)

// call is a function call whose arguments are bound and whose overload is yet to be chosen.
type call struct {
	name    qualifiedName
	args    []*expr.Expr
	names   []string // of the last arguments
	spread  bool     // the last argument is marked VARIADIC
	at      int32
	implied bool // by some construct, rather than written
}

func (b *Binder) callOf(n *pg.FuncCall) call {
	c := call{name: b.qualified(n.Funcname, n.Location), spread: n.FuncVariadic, at: n.Location}
	for _, node := range n.Args {
		c.add(b.expr(cmp.Or(node.GetNamedArgExpr().GetArg(), node)), node.GetNamedArgExpr())
	}
	if n.AggWithinGroup {
		for _, node := range n.AggOrder {
			c.add(b.expr(node.GetSortBy().Node), nil)
		}
	}
	return c
}

func (b *Binder) funcCall(n *pg.FuncCall) *expr.Expr {
	start := b.mark()
	c := b.callOf(n)
	best := b.overloads(c)
	if len(c.args) == 1 && c.names == nil && !c.spread && aggregateSyntax(n) == "" && n.Over == nil {
		if e := b.castOrField(c, best); e != nil {
			return located(e, c.at)
		}
	}
	if len(best) != 1 {
		panic(b.unresolvedFunction(c, len(best) > 1, len(n.AggOrder) > 1 && !n.AggWithinGroup))
	}
	f := best[0].Builtin
	b.checkNotProcedure(c, best[0])
	checkCallSyntax(n, c.name, f)
	e := b.complete(c, best[0])
	if e.Written = expr.AsFunction; n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX {
		e.Written = expr.AsSQLSyntax
	}
	if e.Kind == expr.Call && (c.names != nil || len(c.args) < len(e.Args)) {
		e.Syntax = c.syntax(e, best[0])
	}
	switch {
	case n.Over != nil:
		return b.windowCall(n, e, start)
	case f.Class == expr.Aggregate || f.Class == expr.OrderedSet:
		return b.aggregateCall(n, e, start)
	case f.Class == expr.SetReturning:
		if !b.scope.clause.sets {
			panic(errorAt(c.at, pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", b.scope.clause.name))
		}
		b.scope.lastSet = e
	}
	return b.checkPopulated(e)
}

// syntax spells a call with the arguments that were given, under their names.
func (c call) syntax(e *expr.Expr, chosen coerce.Candidate) *expr.Syntax {
	s := &expr.Syntax{Pieces: []expr.Piece{{Function: e.Func}, {Text: "("}}}
	for i := range c.args {
		position, text := i, listSeparator(i)+only(c.spread && i == len(c.args)-1, "VARIADIC ")
		if named := i - (len(c.args) - len(c.names)); named >= 0 {
			position, text = chosen.Positions[i], text+ident.Quote(c.names[named])+" => "
		}
		s.Operand(text, e.Args[position])
	}
	return s.Text(")")
}

func (c *call) add(arg *expr.Expr, named *pg.NamedArgExpr) {
	switch {
	case len(c.args) == maxArguments:
		panic(errorAt(c.at, pgerr.TooManyArguments, "cannot pass more than %d arguments to a function", maxArguments))
	case named == nil && c.names != nil:
		panic(errorAt(location(arg), pgerr.SyntaxError, "positional argument cannot follow named argument"))
	case named != nil && slices.Contains(c.names, named.Name):
		panic(errorAt(named.Location, pgerr.SyntaxError, `argument name "%s" used more than once`, named.Name))
	case named != nil:
		c.names = append(c.names, named.Name)
	}
	c.args = append(c.args, arg)
}

// callBuiltin calls a system function that some syntax stands for.
func (b *caller) callBuiltin(name string, at int32, args ...*expr.Expr) *expr.Expr {
	c := call{name: qualifiedName{catalog.SystemSchema, name}, args: args, at: at, implied: true}
	best := b.overloads(c)
	if len(best) != 1 {
		panic(b.unresolvedFunction(c, len(best) > 1, false))
	}
	return b.complete(c, best[0])
}

// attributeCall reads value.name as name(value), or returns nil.
func (b *caller) attributeCall(name string, value *expr.Expr, at int32) *expr.Expr {
	c := call{name: qualifiedName{name: name}, args: []*expr.Expr{value}, at: at}
	if best := b.overloads(c); len(best) == 1 && best[0].Class == expr.Scalar {
		return b.complete(c, best[0])
	}
	return nil
}

// castOrField reads name(value) as a cast to the type of that name or as value.name, unless a
// function has a better claim, in which case it returns nil.
func (b *caller) castOrField(c call, best []coerce.Candidate) *expr.Expr {
	arg := c.args[0]
	if len(best) == 1 && best[0].Params[0].Is(arg.Type) {
		return nil
	}
	if t := b.findType(c.name); t != nil && t.Category != types.CompositeCategory && !coerce.IsRow(arg.Type) {
		if arg.Kind == expr.Param && isUnknown(arg) && len(best) > 0 && t.Category != types.StringCategory {
			return nil
		}
		if e := b.convert(arg, t, types.NoTypmod, functions.Explicit); e != nil {
			return e
		}
	}
	if i := fieldIndex(arg.Type, c.name.name); i >= 0 && len(best) == 0 && c.name.schema == "" {
		return b.field(arg, i)
	}
	return nil
}

// overloads returns the best overloads for c: none, the one, or those that are equally good.
func (b *caller) overloads(c call) []coerce.Candidate {
	args := typesOf(c.args)
	var candidates []coerce.Candidate
	for _, f := range builtin.Functions(c.name.name) {
		if lined, ok := c.lineUp(f); ok && b.seesFunction(f, c.name.schema) && (c.implied || f.Name != nextIdentity) {
			candidates = addCandidate(candidates, lined)
		}
	}
	candidates = b.addUserFunctions(candidates, c)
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

func (c call) lineUp(f *functions.Builtin) (coerce.Candidate, bool) {
	given, declared := len(c.args), len(f.Args)
	switch {
	case c.names != nil:
		return c.lineUpByName(f)
	case f.IsVariadic && c.spread && given == declared:
		params := slices.Clone(f.Args)
		params[given-1] = coerce.SpreadType(params[given-1])
		return coerce.Candidate{Builtin: f, Params: params}, params[given-1] != nil
	case f.IsVariadic && !c.spread && given > declared:
		return coerce.Candidate{Builtin: f, Params: slices.Concat(f.Args, slices.Repeat(f.Args[declared-1:], given-declared))}, true
	case given <= declared && given >= declared-len(f.Defaults):
		return coerce.Candidate{Builtin: f, Params: f.Args[:given]}, true
	}
	return coerce.Candidate{}, false
}

func (c call) lineUpByName(f *functions.Builtin) (coerce.Candidate, bool) {
	lined := coerce.Candidate{Builtin: f}
	positional := len(c.args) - len(c.names)
	for i := range c.args {
		position := i
		if i >= positional {
			position = slices.Index(f.ArgNames, c.names[i-positional])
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
	return lined, f.IsVariadic == c.spread
}

// complete puts the arguments in the order of the parameters, adds defaults, and converts them.
func (b *caller) complete(c call, chosen coerce.Candidate) *expr.Expr {
	if chosen.User != nil {
		return b.completeUserCall(c, chosen)
	}
	args, params := c.args, chosen.Params
	if chosen.Positions != nil || len(args) < len(chosen.Args) {
		args, params = withDefaults(c, chosen)
	}
	e := b.apply(chosen.Builtin, params, args)
	if chosen.Via != nil {
		return b.callBuiltin(chosen.Name, c.at, b.widened(args, chosen.Via)...)
	}
	if e.Spread = c.spread && chosen.IsVariadic; e.Spread {
		last := &e.Args[len(e.Args)-1]
		if *last = underlying(*last); (*last).Type.Elem == nil {
			panic(errorAt(location(*last), pgerr.DatatypeMismatch, "VARIADIC argument must be an array"))
		}
	}
	return located(e, c.at)
}

func withDefaults(c call, chosen coerce.Candidate) ([]*expr.Expr, []*types.Type) {
	args, params := make([]*expr.Expr, len(chosen.Args)), slices.Clone(chosen.Args)
	for i, spelling := range chosen.Defaults {
		args[len(args)-len(chosen.Defaults)+i] = expr.NewConst(types.Unknown.Column(spelling))
	}
	c.place(chosen, args, params)
	return args, params
}

// place puts each argument, and the type that it must take, at the position of its parameter.
func (c call) place(chosen coerce.Candidate, args []*expr.Expr, params []*types.Type) {
	for i, arg := range c.args {
		position := i
		if chosen.Positions != nil {
			position = chosen.Positions[i]
		}
		args[position], params[position] = arg, chosen.Params[i]
	}
}

func (c call) signature() string {
	args := lists.Map(c.args, func(e *expr.Expr) string { return e.Type.String() })
	for i, name := range c.names {
		arg := &args[len(args)-len(c.names)+i]
		*arg = name + " => " + *arg
	}
	return fmt.Sprintf("%s(%s)", c.name, strings.Join(args, ", "))
}

func (b *caller) unresolvedFunction(c call, ambiguous, severalSortKeys bool) *pgerr.Error {
	signature := c.signature()
	if ambiguous {
		return errorAt(c.at, pgerr.AmbiguousFunction, "function %s is not unique", signature).
			WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
	}
	e := errorAt(c.at, pgerr.UndefinedFunction, "function %s does not exist", signature)
	if severalSortKeys {
		return e.WithHint("No aggregate function matches the given name and argument types. Perhaps you misplaced ORDER BY; " +
			"ORDER BY must appear after all regular arguments of the aggregate.")
	}
	e.Hint = "No function matches the given name and argument types. You might need to add explicit type casts."
	overloads := builtin.Functions(c.name.name)
	if len(overloads) == 0 || slices.ContainsFunc(overloads, func(f *functions.Builtin) bool { return f.Extension == "" }) {
		return e
	}
	return b.suggestExtension(e, overloads[0].Extension)
}

// apply converts args, in place, to params, and returns the call of f on them.
func (b *caller) apply(f *functions.Builtin, params []*types.Type, args []*expr.Expr) *expr.Expr {
	var in coerce.Instance
	if slices.ContainsFunc(params, coerce.IsPolymorphic) {
		in, _ = coerce.Instantiate(params, typesOf(args))
	}
	for i, param := range params {
		if param != types.Any {
			args[i] = b.implicitly(args[i], in.Actual(param))
		}
	}
	b.needExtension(f.Extension)
	return b.applyCollation(expr.NewCall(&f.Routine, in.Result(f), args...))
}
