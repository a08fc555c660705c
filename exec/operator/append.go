package operator

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// concatenation yields each input in turn, and opens one only when it is reached.
type concatenation struct {
	inputs  []operator
	current int
	opened  bool
}

func (b builder) concatenation(node *plan.Append) operator {
	c := &concatenation{}
	for _, input := range node.Inputs {
		c.inputs = append(c.inputs, b.build(input))
	}
	return c
}

func (c *concatenation) Open() error {
	c.current, c.opened = 0, false
	return nil
}

func (c *concatenation) Next() (*types.Batch, error) {
	for ; c.current < len(c.inputs); c.current, c.opened = c.current+1, false {
		input := c.inputs[c.current]
		if !c.opened {
			if err := input.Open(); err != nil {
				return nil, err
			}
			c.opened = true
		}
		if batch, err := input.Next(); batch != nil || err != nil {
			return batch, err
		}
	}
	return nil, nil
}
