package bind

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// candidate is an overload with its parameters lined up with the arguments of one call.
type candidate struct {
	*functions.Builtin
	params []*types.Type
	// positions gives the parameter that each argument fills, for a call in named notation.
	positions []int
	user      *catalog.Function // nil for a built-in
}

func (c candidate) matchesExactly(args []*types.Type) bool {
	return slices.EqualFunc(c.params, args, func(param, arg *types.Type) bool { return param.OID == arg.OID })
}

// accepts reports whether args convert implicitly to params.
func accepts(params, args []*types.Type) bool {
	generic := false
	for i, param := range params {
		if isPolymorphic(param) {
			generic = true
		} else if param != types.Any && !convertsImplicitly(args[i], param) {
			return false
		}
	}
	if generic {
		_, ok := instantiate(params, args)
		return ok
	}
	return true
}

// narrow takes candidates that all accept args, and returns the best. More than one means that the
// call is ambiguous.
func narrow(candidates []candidate, args []*types.Type) []candidate {
	if len(candidates) < 2 {
		return candidates
	}
	args = lists.Map(args, (*types.Type).Underlying)
	candidates = keepMost(candidates, args, func(param, arg *types.Type) bool { return param.Is(arg) })
	candidates = keepMost(candidates, args, func(param, arg *types.Type) bool {
		return param.Is(arg) || param.Preferred && param.Category == arg.Category
	})
	if len(candidates) > 1 {
		candidates = guessCategories(candidates, args)
	}
	if len(candidates) > 1 {
		candidates = assumeOneType(candidates, args)
	}
	return candidates
}

// keepMost keeps the candidates with the most typed arguments that are good for their parameters.
func keepMost(candidates []candidate, args []*types.Type, good func(param, arg *types.Type) bool) []candidate {
	kept, most := candidates[:0], 0
	for _, c := range candidates {
		count := 0
		for i, arg := range args {
			if !arg.Is(types.Unknown) && good(c.params[i], arg) {
				count++
			}
		}
		if count > most {
			kept, most = kept[:0], count
		}
		if count == most {
			kept = append(kept, c)
		}
	}
	return kept
}

// guessCategories gives each unknown argument the string category if any candidate takes that, or
// else the one category that all take, and within it a preferred type.
func guessCategories(candidates []candidate, args []*types.Type) []candidate {
	kept := slices.Clone(candidates)
	for i, arg := range args {
		if !arg.Is(types.Unknown) {
			continue
		}
		offered := func(match func(*types.Type) bool) bool {
			return slices.ContainsFunc(candidates, func(c candidate) bool { return match(c.params[i]) })
		}
		category := candidates[0].params[i].Category
		if offered(func(t *types.Type) bool { return t.Category == types.StringCategory }) {
			category = types.StringCategory
		} else if offered(func(t *types.Type) bool { return t.Category != category }) {
			return candidates
		}
		preferred := offered(func(t *types.Type) bool { return t.Category == category && t.Preferred })
		kept = slices.DeleteFunc(kept, func(c candidate) bool {
			return c.params[i].Category != category || preferred && !c.params[i].Preferred
		})
	}
	if len(kept) == 0 {
		return candidates
	}
	return kept
}

// assumeOneType gives the unknown arguments the type of the others, if those all have the same.
func assumeOneType(candidates []candidate, args []*types.Type) []candidate {
	known := slices.DeleteFunc(slices.Clone(args), func(t *types.Type) bool { return t.Is(types.Unknown) })
	if known = slices.CompactFunc(known, sameShape); len(known) != 1 {
		return candidates
	}
	assumed := slices.Repeat(known, len(args))
	if kept := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !accepts(c.params, assumed) }); len(kept) == 1 {
		return kept
	}
	return candidates
}

// choose returns the best candidates for args: none, the one, or those that are equally good.
func choose(candidates []candidate, args []*types.Type) []candidate {
	return narrow(slices.DeleteFunc(candidates, func(c candidate) bool { return !accepts(c.params, args) }), args)
}

// apply converts args, in place, to params, and returns the call of f on them.
func (b *Binder) apply(f *functions.Builtin, params []*types.Type, args []*expr.Expr) *expr.Expr {
	var in instance
	if slices.ContainsFunc(params, isPolymorphic) {
		in, _ = instantiate(params, typesOf(args))
	}
	for i, param := range params {
		if param != types.Any {
			args[i] = b.implicitly(args[i], in.actual(param))
		}
	}
	b.needExtension(f.Extension)
	return b.applyCollation(expr.NewCall(&f.Routine, in.result(f), args...))
}
