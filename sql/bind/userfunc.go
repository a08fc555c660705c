package bind

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/storage/catalog"
)

// addUserFunctions adds the overloads that users have defined. Of two that take the same types, the
// one earlier in the search path stays.
func (b *caller) addUserFunctions(candidates []coerce.Candidate, c call) []coerce.Candidate {
	schemas := b.env.Schemas(c.name.schema)
	for rank, schema := range schemas {
		if c.name.schema == "" && schema == b.env.TemporarySchema {
			continue
		}
		for _, f := range b.env.Catalog.Functions(catalog.Name{Schema: schema, Name: c.name.name}) {
			lined, ok := c.lineUp(asOverload(f))
			if !ok {
				continue
			}
			lined.User = f
			switch i := slices.IndexFunc(candidates, func(other coerce.Candidate) bool { return other.MatchesExactly(lined.Params) }); {
			case i < 0 || b.rank(candidates[i], schemas) == rank:
				candidates = addCandidate(candidates, lined)
			case b.rank(candidates[i], schemas) > rank:
				candidates[i] = lined
			}
		}
	}
	return candidates
}

// rank returns the place of an overload's schema among schemas.
func (b *caller) rank(c coerce.Candidate, schemas []string) int {
	schema := catalog.SystemSchema
	switch {
	case c.Yields:
		return math.MaxInt
	case c.User != nil:
		schema = c.User.Name.Schema
	case c.Extension != "":
		schema = b.env.Catalog.Extension(c.Extension).Name.Schema
	}
	return max(0, slices.Index(schemas, schema))
}

// asOverload describes a function as a built-in would be, for overload resolution.
func asOverload(f *catalog.Function) *functions.Builtin {
	overload := &functions.Builtin{Routine: *f.Routine}
	for _, param := range arguments(f) {
		if overload.ArgNames = append(overload.ArgNames, param.Name); param.Default != nil {
			overload.Defaults = append(overload.Defaults, "")
		}
		if param.Mode == catalog.Variadic {
			overload.IsVariadic = true
			overload.Args = append(slices.Clip(overload.Args[:len(overload.Args)-1]), elementType(param.Type))
		}
	}
	return overload
}

// arguments returns the parameters that a call fills.
func arguments(f *catalog.Function) []catalog.Param {
	return slices.DeleteFunc(slices.Clone(f.Params), func(p catalog.Param) bool { return !p.Mode.IsInput() && !f.Procedure })
}

// elementType returns the type of each value that a variadic parameter gathers.
func elementType(array *types.Type) *types.Type {
	switch array {
	case types.AnyArray.Type:
		return types.AnyElement
	case types.AnyCompatibleArray.Type:
		return types.AnyCompatible
	}
	return array.Elem
}

// completeUserCall is complete for a user's function, whose variadic arguments become one array.
func (b *caller) completeUserCall(c call, chosen coerce.Candidate) *expr.Expr {
	f, declared := chosen.User, arguments(chosen.User)
	b.need(f)
	b.demand(f.OID, acl.Execute)
	count := max(len(c.args), len(declared))
	args, params := make([]*expr.Expr, count), make([]*types.Type, count)
	for i, param := range declared {
		args[i], params[i] = param.Default, param.Type
	}
	c.place(chosen, args, params)
	e := b.apply(chosen.Builtin, params, args)
	if last := len(declared) - 1; chosen.IsVariadic && !c.spread && len(c.args) > last {
		e.Args = append(args[:last:last], expr.New(expr.ArrayOf, coerce.ArrayOf(args[last].Type, c.at), args[last:]...))
	}
	if e.Func = f.Routine; f.Procedure && len(f.Routine.Outputs) == 1 {
		i := slices.IndexFunc(declared, func(p catalog.Param) bool { return p.Mode.IsOutput() })
		e.Type = types.RecordOf([]types.Field{fieldOf(f.Routine.Outputs[0].Name, e.Args[i])})
	}
	return located(e, c.at)
}

func (b *caller) checkNotProcedure(c call, chosen coerce.Candidate) {
	if chosen.User != nil && chosen.User.Procedure {
		panic(errorAt(c.at, pgerr.WrongObjectType, "%s is a procedure", c.signature()).WithHint("To call a procedure, use CALL."))
	}
}

// Call binds CALL as a query whose one output is the call of the procedure.
func (b *Binder) Call(stmt *pg.CallStmt) (q *expr.Query, err error) {
	defer catch(&err)
	defer b.enter().leave()
	b.scope.clause = &clause{name: "CALL arguments", withoutSubqueries: "CALL argument"}
	c := b.callOf(stmt.Funccall)
	switch best := b.overloads(c); {
	case len(best) > 1:
		return nil, errorAt(c.at, pgerr.AmbiguousFunction, "procedure %s is not unique", c.signature()).
			WithHint("Could not choose a best candidate procedure. You might need to add explicit type casts.")
	case len(best) == 0:
		return nil, errorAt(c.at, pgerr.UndefinedFunction, "procedure %s does not exist", c.signature()).
			WithHint("No procedure matches the given name and argument types. You might need to add explicit type casts.")
	case best[0].User == nil || !best[0].User.Procedure:
		return nil, errorAt(c.at, pgerr.WrongObjectType, "%s is not a procedure", c.signature()).WithHint("To call a function, use SELECT.")
	default:
		return &expr.Query{Outputs: []expr.Output{{Expr: b.complete(c, best[0])}}}, nil
	}
}

// ParamDefault binds the default value of a parameter of type t.
func (b *Binder) ParamDefault(node *pg.Node, t *types.Type) (e *expr.Expr, err error) {
	defer catch(&err)
	defer b.enter().leave()
	value := b.exprIn(defaultClause, node)
	if coerce.IsPolymorphic(t) && isUnknown(value) {
		return value, nil
	}
	if e = b.convert(value, t, types.NoTypmod, functions.Assignment); e == nil {
		return nil, errorAt(location(value), pgerr.DatatypeMismatch, "argument of DEFAULT must be type %s, not type %s", t, value.Type)
	}
	return e, nil
}
