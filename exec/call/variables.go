package call

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// constants is variables as their present values.
type constants struct {
	bind.Variables
	values []*types.Column
}

func (c constants) Named(path []string) (*expr.Expr, int) {
	param, parts := c.Variables.Named(path)
	return c.valueOf(param), parts
}

func (c constants) Numbered(n int) *expr.Expr { return c.valueOf(c.Variables.Numbered(n)) }

func (c constants) Table(name string) *expr.Expr { return c.valueOf(c.Variables.Table(name)) }

func (c constants) valueOf(param *expr.Expr) *expr.Expr {
	if param == nil {
		return nil
	}
	return expr.NewConst(c.values[param.Index].Clone(0, 1))
}

// refuseIfOutdated fails if the variables of the running function hold labels of an enum that have
// moved since it was called. A value is a position, which would now stand for another label.
func (c *Caller) refuseIfOutdated(variables []*types.Column) error {
	now := c.tx.Catalog()
	if now == c.tx.Frame.Catalog {
		return nil
	}
	for _, v := range variables {
		if v != nil && v.Len() > 0 && !v.IsNull(0) && hasMovedLabels(v.Type, now) {
			return pgerr.Unsupported("adding an enum label before others while a variable holds a value of the type")
		}
	}
	return nil
}

func hasMovedLabels(t *types.Type, now *catalog.Catalog) bool {
	switch t = t.Underlying(); {
	case t.Elem != nil:
		return hasMovedLabels(t.Elem, now)
	case len(t.Labels) > 0:
		current, last := now.TypeByOID(t.OID), len(t.Labels)-1 // which moves if any does
		return current != nil && slices.Index(current.Labels, t.Labels[last]) > last
	}
	return slices.ContainsFunc(t.Fields, func(field types.Field) bool { return hasMovedLabels(field.Type, now) })
}
