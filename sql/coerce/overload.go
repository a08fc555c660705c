package coerce

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Candidate is an overload with its parameters lined up with the arguments of one call.
type Candidate struct {
	*functions.Builtin
	Params []*types.Type
	// Positions gives the parameter that each argument fills, for a call in named notation.
	Positions []int
	User      *catalog.Function // nil for a built-in
}

// MatchesExactly reports whether no argument needs a conversion.
func (c Candidate) MatchesExactly(args []*types.Type) bool {
	return slices.EqualFunc(c.Params, args, func(param, arg *types.Type) bool { return param.OID == arg.OID })
}

// Accepts reports whether args convert implicitly to params.
func Accepts(params, args []*types.Type) bool {
	generic := false
	for i, param := range params {
		if IsPolymorphic(param) {
			generic = true
		} else if param != types.Any && !IsImplicit(args[i], param) {
			return false
		}
	}
	if generic {
		_, ok := Instantiate(params, args)
		return ok
	}
	return true
}

// Narrow takes candidates that all accept args, and returns the best. More than one means that the
// call is ambiguous.
func Narrow(candidates []Candidate, args []*types.Type) []Candidate {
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
func keepMost(candidates []Candidate, args []*types.Type, good func(param, arg *types.Type) bool) []Candidate {
	kept, most := candidates[:0], 0
	for _, c := range candidates {
		count := 0
		for i, arg := range args {
			if !arg.Is(types.Unknown) && good(c.Params[i], arg) {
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
func guessCategories(candidates []Candidate, args []*types.Type) []Candidate {
	kept := slices.Clone(candidates)
	for i, arg := range args {
		if !arg.Is(types.Unknown) {
			continue
		}
		offered := func(match func(*types.Type) bool) bool {
			return slices.ContainsFunc(candidates, func(c Candidate) bool { return match(c.Params[i]) })
		}
		category := candidates[0].Params[i].Category
		if offered(func(t *types.Type) bool { return t.Category == types.StringCategory }) {
			category = types.StringCategory
		} else if offered(func(t *types.Type) bool { return t.Category != category }) {
			return candidates
		}
		preferred := offered(func(t *types.Type) bool { return t.Category == category && t.Preferred })
		kept = slices.DeleteFunc(kept, func(c Candidate) bool {
			return c.Params[i].Category != category || preferred && !c.Params[i].Preferred
		})
	}
	if len(kept) == 0 {
		return candidates
	}
	return kept
}

// assumeOneType gives the unknown arguments the type of the others, if those all have the same.
func assumeOneType(candidates []Candidate, args []*types.Type) []Candidate {
	known := slices.DeleteFunc(slices.Clone(args), func(t *types.Type) bool { return t.Is(types.Unknown) })
	if known = slices.CompactFunc(known, SameShape); len(known) != 1 {
		return candidates
	}
	assumed := slices.Repeat(known, len(args))
	if kept := slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return !Accepts(c.Params, assumed) }); len(kept) == 1 {
		return kept
	}
	return candidates
}

// Choose returns the best candidates for args: none, the one, or those that are equally good.
func Choose(candidates []Candidate, args []*types.Type) []Candidate {
	return Narrow(slices.DeleteFunc(candidates, func(c Candidate) bool { return !Accepts(c.Params, args) }), args)
}
