package patheval

import (
	"strconv"

	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsonpath"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
)

func integerItem(n int64) Item { return Item{Value: jsonb.Number(strconv.FormatInt(n, 10))} }

// numberItem returns the result of a computation, whose failure may be suppressed.
func numberItem(d decimal.Decimal, err error) (Item, error) {
	if err != nil {
		return Item{}, suppressible{err}
	}
	return Item{Value: jsonb.Number(d.String())}, nil
}

func (it Item) number() (decimal.Decimal, bool) {
	if it.kind() != jsontext.Number {
		return decimal.Decimal{}, false
	}
	d, err := decimal.Parse([]byte(it.Value.Text()))
	return d, err == nil
}

func (s sequence) singleNumber() (decimal.Decimal, bool) {
	if len(s) != 1 {
		return decimal.Decimal{}, false
	}
	return s[0].number()
}

var operators = [...]func(a, b decimal.Decimal) (decimal.Decimal, error){
	jsonpath.Add: decimal.Decimal.Add, jsonpath.Subtract: decimal.Decimal.Sub, jsonpath.Multiply: decimal.Decimal.Mul,
	jsonpath.Divide: decimal.Decimal.Div, jsonpath.Modulo: decimal.Decimal.Mod,
}

func (e *Evaluator) arithmetic(n *jsonpath.Node, it Item) (Item, error) {
	var operands [2]decimal.Decimal
	var isNumber [2]bool
	for i, arg := range n.Args {
		items, err := e.collect(arg, it, true)
		operands[i], isNumber[i] = items.singleNumber()
		if e.release(items); err != nil {
			return Item{}, err
		}
	}
	for i, side := range [...]string{"left", "right"} {
		if !isNumber[i] {
			return Item{}, fault(pgerr.SingletonSQLJSONItemRequired, "%s operand of jsonpath operator %s is not a single numeric value", side, n.Op)
		}
	}
	return numberItem(operators[n.Op](operands[0], operands[1]))
}

// sign applies a unary operator to each item of its operand.
func (e *Evaluator) sign(n *jsonpath.Node, it Item, out *sequence) error {
	items, err := e.collect(n.Args[0], it, true)
	defer e.release(items)
	for i := 0; err == nil && i < len(*items); i++ {
		switch d, ok := (*items)[i].number(); {
		case ok && n.Op == jsonpath.Minus:
			err = e.eval(n.Next, Item{Value: jsonb.Number(d.Neg().String())}, out)
		case ok:
			err = e.eval(n.Next, (*items)[i], out)
		case out != nil || n.Next != nil: // PostgreSQL passes over these when it tests for existence
			err = fault(pgerr.SQLJSONNumberNotFound, "operand of unary jsonpath operator %s is not a numeric value", n.Op)
		}
	}
	return err
}
