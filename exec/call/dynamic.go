package call

import (
	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/types"
)

// RunAlike implements routine.Host.
func (c *Caller) RunAlike(text string) (result routine.Result, ran bool, err error) {
	if !c.templates.Match(text) {
		return result, false, nil
	}
	p, err := c.templates.Portal()
	if p == nil {
		return result, err != nil, err
	}
	n := nested{caller: c, Binding: p.Statement.Binding}
	n.shape, _ = c.shapes.Get(n.Binding, func() (*types.Type, error) { return shapeOf(n.Query), nil })
	result, err = n.lasting(n.runQuery(p.Params, cursor.All))
	return result, true, err
}

// Exemplify implements routine.Statement.
func (n *nested) Exemplify(text string) {
	if c := n.caller; n.Binding != nil && n.Plan != nil && !c.templates.Match(text) {
		c.templates.Learn(&statement.Statement{Text: text, Node: n.node, Binding: n.Binding})
	}
}
