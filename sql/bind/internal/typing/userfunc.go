package typing

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/storage/catalog"
)

// addUserFunctions adds the overloads that users have defined. Of two that take the same types, the
// one earlier in the search path stays.
func (cl *Caller) addUserFunctions(candidates []coerce.Candidate, c Call) []coerce.Candidate {
	schemas := cl.names.Env.Schemas(c.Name.Schema)
	for rank, schema := range schemas {
		if c.Name.Schema == "" && schema == cl.names.Env.TemporarySchema {
			continue
		}
		for _, f := range cl.names.Env.Catalog.Functions(catalog.Name{Schema: schema, Name: c.Name.Name}) {
			lined, ok := c.lineUp(asOverload(f))
			if !ok {
				continue
			}
			lined.User = f
			switch i := slices.IndexFunc(candidates, func(other coerce.Candidate) bool { return other.MatchesExactly(lined.Params) }); {
			case i < 0 || cl.rank(candidates[i], schemas) == rank:
				candidates = addCandidate(candidates, lined)
			case cl.rank(candidates[i], schemas) > rank:
				candidates[i] = lined
			}
		}
	}
	return candidates
}

// rank returns the place of an overload's schema among schemas.
func (cl *Caller) rank(c coerce.Candidate, schemas []string) int {
	schema := catalog.SystemSchema
	switch {
	case c.Yields:
		return math.MaxInt
	case c.User != nil:
		schema = c.User.Name.Schema
	case c.Extension != "":
		schema = cl.names.Env.Catalog.Extension(c.Extension).Name.Schema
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
func (cl *Caller) completeUserCall(c Call, chosen coerce.Candidate) *expr.Expr {
	f, declared := chosen.User, arguments(chosen.User)
	cl.names.Need(f)
	cl.names.Demand(f.OID, acl.Execute)
	count := max(len(c.Args), len(declared))
	args, params := make([]*expr.Expr, count), make([]*types.Type, count)
	for i, param := range declared {
		args[i], params[i] = param.Default, param.Type
	}
	c.place(chosen, args, params)
	e := cl.apply(chosen.Builtin, params, args)
	if last := len(declared) - 1; chosen.IsVariadic && !c.Spread && len(c.Args) > last {
		e.Args = append(args[:last:last], expr.New(expr.ArrayOf, coerce.ArrayOf(args[last].Type, c.At), args[last:]...))
	}
	if e.Func = f.Routine; f.Procedure && len(f.Routine.Outputs) == 1 {
		i := slices.IndexFunc(declared, func(p catalog.Param) bool { return p.Mode.IsOutput() })
		e.Type = types.RecordOf([]types.Field{build.FieldOf(f.Routine.Outputs[0].Name, e.Args[i])})
	}
	return e.At(c.At)
}

// CheckNotProcedure fails if the chosen overload needs CALL.
func (cl *Caller) CheckNotProcedure(c Call, chosen coerce.Candidate) {
	if chosen.User != nil && chosen.User.Procedure {
		panic(pgerr.New(pgerr.WrongObjectType, "%s is a procedure", c.Signature()).At(c.At).WithHint("To call a procedure, use CALL."))
	}
}
