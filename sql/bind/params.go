package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// parameters infers the type of each $n from the first conversion that is asked of it.
type parameters struct {
	types     []*types.Type // nil where not yet known
	forbidden bool
	// untyped has the references that were made before their type was known, and inferred those of them
	// that have been converted.
	untyped, inferred []*expr.Expr
}

// WithoutParams makes any $n an error, as it is in a simple query. It returns b.
func (b *Binder) WithoutParams() *Binder {
	b.params.forbidden = true
	return b
}

// ParamTypes returns the type of each parameter, once the statement is bound.
func (b *converter) ParamTypes() ([]*types.Type, error) {
	const message = "could not determine data type of parameter $%d"
	var first *expr.Expr
	for _, ref := range b.params.unconverted() {
		if b.params.types[ref.Index] != nil && (first == nil || ref.Position < first.Position) {
			first = ref
		}
	}
	if first != nil {
		return nil, errorAt(location(first), pgerr.AmbiguousParameter, message, first.Index+1)
	}
	if i := slices.Index(b.params.types, nil); i >= 0 {
		return nil, pgerr.New(pgerr.IndeterminateDatatype, message, i+1)
	}
	return b.params.types, nil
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

func (b *Binder) param(ref *pg.ParamRef) *expr.Expr {
	p, index := &b.params, int(ref.Number)-1
	if variables := b.env.Variables; variables != nil && !b.scope.clause.stored {
		if value := variables.Numbered(int(ref.Number)); value != nil {
			return located(value, ref.Location)
		}
	}
	if p.forbidden || b.scope.clause.stored || index < 0 || index >= maxParameters {
		panic(errorAt(ref.Location, pgerr.UndefinedParameter, "there is no parameter $%d", ref.Number))
	}
	p.types = lists.Extend(p.types, max(index+1-len(p.types), 0))
	if t := p.types[index]; t != nil && !t.Is(types.Unknown) {
		return b.validated(newParam(index, t, ref.Location))
	}
	e := newParam(index, types.Unknown.Type, ref.Location)
	p.types[index], p.untyped = nil, append(lists.Grow(p.untyped, 1), e)
	return e
}

func (p *parameters) infer(ref *expr.Expr, t *types.Type) *expr.Expr {
	if known := p.types[ref.Index]; known != nil && !known.Is(t) {
		panic(errorAt(location(ref), pgerr.AmbiguousParameter, "inconsistent types deduced for parameter $%d", ref.Index+1).
			WithDetail("%s versus %s", known, t))
	}
	p.types[ref.Index], p.inferred = t, append(lists.Grow(p.inferred, 1), ref)
	return newParam(ref.Index, t, location(ref))
}

// current returns e, or its typed form if it is a parameter whose type has since been inferred.
func (b *converter) current(e *expr.Expr) *expr.Expr {
	if e.Kind == expr.Param && isUnknown(e) && b.params.types[e.Index] != nil {
		return b.implicitly(e, b.params.types[e.Index])
	}
	return e
}

func newParam(index int, t *types.Type, at int32) *expr.Expr {
	e := expr.New(expr.Param, t)
	e.Index = index
	return located(e, at)
}
