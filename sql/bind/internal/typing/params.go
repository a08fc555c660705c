package typing

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// parameters infers the type of each $n from the first conversion that is asked of it.
type parameters struct {
	types []*types.Type // nil where not yet known
	// untyped has the references that were made before their type was known, and inferred those of them
	// that have been converted.
	untyped, inferred []*expr.Expr
	nodes             lists.Slab[expr.Expr]
}

func (p *parameters) reference(index int, t *types.Type, at int32) *expr.Expr {
	e := &p.nodes.Take(1, 256)[0]
	e.Kind, e.Type, e.Typmod, e.Index = expr.Param, t, types.NoTypmod, index
	return e.At(at)
}

// ParamTypes fails unless the type of each parameter has been inferred, and every reference has it.
func (cv *Converter) ParamTypes() ([]*types.Type, error) {
	const message = "could not determine data type of parameter $%d"
	var first *expr.Expr
	for _, ref := range cv.params.unconverted() {
		if cv.params.types[ref.Index] != nil && (first == nil || ref.Position < first.Position) {
			first = ref
		}
	}
	if first != nil {
		return nil, pgerr.New(pgerr.AmbiguousParameter, message, first.Index+1).At(first.Location())
	}
	if i := slices.Index(cv.params.types, nil); i >= 0 {
		return nil, pgerr.New(pgerr.IndeterminateDatatype, message, i+1)
	}
	return cv.params.types, nil
}

func (p *parameters) unconverted() []*expr.Expr {
	if slices.Equal(p.untyped, p.inferred) { // spares a long list the set
		return nil
	}
	converted := make(map[*expr.Expr]bool, len(p.inferred))
	for _, ref := range p.inferred {
		converted[ref] = true
	}
	return slices.DeleteFunc(slices.Clone(p.untyped), func(ref *expr.Expr) bool { return converted[ref] })
}

// Parameter returns a reference to the parameter at index, which is unknown until it has been converted.
func (cv *Converter) Parameter(index int, at int32) *expr.Expr {
	p := &cv.params
	p.types = lists.Extend(p.types, max(index+1-len(p.types), 0))
	if t := p.types[index]; t != nil && !t.Is(types.Unknown) {
		return cv.Validated(p.reference(index, t, at))
	}
	e := p.reference(index, types.Unknown.Type, at)
	p.types[index], p.untyped = nil, append(lists.Grow(p.untyped, 1), e)
	return e
}

func (p *parameters) infer(ref *expr.Expr, t *types.Type) *expr.Expr {
	if known := p.types[ref.Index]; known != nil && !known.Is(t) {
		panic(pgerr.New(pgerr.AmbiguousParameter, "inconsistent types deduced for parameter $%d", ref.Index+1).At(ref.Location()).
			WithDetail("%s versus %s", known, t))
	}
	p.types[ref.Index], p.inferred = t, append(lists.Grow(p.inferred, 1), ref)
	return p.reference(ref.Index, t, ref.Location())
}

// Current returns e, or its typed form if it is a parameter whose type has since been inferred.
func (cv *Converter) Current(e *expr.Expr) *expr.Expr {
	if e.Kind == expr.Param && IsUnknown(e) && cv.params.types[e.Index] != nil {
		return cv.Implicitly(e, cv.params.types[e.Index])
	}
	return e
}
