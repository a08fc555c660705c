package patheval

import (
	"math"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsonpath"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

func errInapplicable(code pgerr.Code, n *jsonpath.Node, wanted string) error {
	return fault(code, "jsonpath item method .%s() can only be applied to %s", n.Op, wanted)
}

func errInvalidArgument(n *jsonpath.Node, it Item, t types.Ref) error {
	return fault(pgerr.NonNumericSQLJSONItem, `argument "%s" of jsonpath item method .%s() is invalid for type %s`, it.Value.Text(), n.Op, t)
}

func errNotFinite(n *jsonpath.Node) error {
	return fault(pgerr.NonNumericSQLJSONItem, "NaN or Infinity is not allowed for jsonpath item method .%s()", n.Op)
}

// convert applies a method that makes one scalar of another.
func (e *Evaluator) convert(n *jsonpath.Node, it Item) (Item, error) {
	switch kind := it.kind(); {
	case n.Op == jsonpath.Type && kind == momentKind:
		return Item{Value: jsonb.String(it.moment.typ.SQLName)}, nil
	case n.Op == jsonpath.Type:
		return Item{Value: jsonb.String(kind.String())}, nil
	case n.Op == jsonpath.String && (kind == jsontext.Null || !it.Value.Kind().IsScalar()):
		return it, errInapplicable(pgerr.NonNumericSQLJSONItem, n, "a boolean, string, numeric, or datetime value")
	case n.Op == jsonpath.String:
		return Item{Value: jsonb.String(it.Value.Text())}, nil
	case n.Op == jsonpath.Boolean:
		return e.toBoolean(n, it)
	case n.Op <= jsonpath.Ceiling:
		return rounded(n, it)
	case kind != jsontext.Number && kind != jsontext.String:
		return it, errInapplicable(pgerr.NonNumericSQLJSONItem, n, "a string or numeric value")
	case n.Op == jsonpath.Double:
		return e.toDouble(n, it)
	case n.Op == jsonpath.Bigint:
		return toInteger(e, n, it, types.Int8)
	case n.Op == jsonpath.Integer:
		return toInteger(e, n, it, types.Int4)
	}
	return toDecimal(n, it)
}

func rounded(n *jsonpath.Node, it Item) (Item, error) {
	switch d, ok := it.number(); {
	case !ok:
		return it, errInapplicable(pgerr.NonNumericSQLJSONItem, n, "a numeric value")
	case n.Op == jsonpath.Floor:
		return numberItem(d.Floor())
	case n.Op == jsonpath.Ceiling:
		return numberItem(d.Ceil())
	default:
		return numberItem(d.Abs(), nil)
	}
}

func parseAs[T any](e *Evaluator, it Item, t types.Of[T]) (T, bool) {
	v, err := t.Def().ParseText(e.Env.Context, []byte(it.Value.Text()))
	return v, err == nil
}

func (e *Evaluator) toBoolean(n *jsonpath.Node, it Item) (Item, error) {
	var value, ok bool
	switch it.kind() {
	case jsontext.Boolean:
		return it, nil
	case jsontext.Number:
		var integer int32
		integer, ok = parseAs(e, it, types.Int4)
		value = integer != 0
	case jsontext.String:
		value, ok = parseAs(e, it, types.Bool)
		ok = ok && it.Value.Text() == strings.TrimSpace(it.Value.Text())
	default:
		return it, errInapplicable(pgerr.NonNumericSQLJSONItem, n, "a boolean, string, or numeric value")
	}
	if !ok {
		return it, errInvalidArgument(n, it, types.Bool)
	}
	return Item{Value: jsonb.Bool(value)}, nil
}

func (e *Evaluator) toDouble(n *jsonpath.Node, it Item) (Item, error) {
	switch f, ok := parseAs(e, it, types.Float8); {
	case !ok:
		return it, errInvalidArgument(n, it, types.Float8)
	case math.IsNaN(f) || math.IsInf(f, 0):
		return it, errNotFinite(n)
	case it.kind() == jsontext.Number:
		return it, nil
	default:
		return numberItem(decimal.FromFloat64(f), nil)
	}
}

// toInteger rounds a number, but wants a string to be an integer already.
func toInteger[T int32 | int64](e *Evaluator, n *jsonpath.Node, it Item, t types.Of[T]) (Item, error) {
	if d, isNumber := it.number(); isNumber {
		if v, ok := d.Int64(); ok && int64(T(v)) == v {
			return integerItem(v), nil
		}
	} else if v, ok := parseAs(e, it, t); ok {
		return integerItem(int64(v)), nil
	}
	return it, errInvalidArgument(n, it, t)
}

func toDecimal(n *jsonpath.Node, it Item) (Item, error) {
	d, err := decimal.Parse([]byte(it.Value.Text()))
	switch {
	case err != nil:
		return it, errInvalidArgument(n, it, types.Numeric)
	case !d.IsFinite():
		return it, errNotFinite(n)
	case len(n.Args) == 0:
		return numberItem(d, nil)
	}
	modifiers := make([]int32, len(n.Args))
	for i := range n.Args {
		if modifiers[i], err = argument(n, i, pgerr.NonNumericSQLJSONItem, [...]string{"precision", "scale"}[i]); err != nil {
			return it, err
		}
	}
	typmod, err := types.Numeric.ParseTypmod(modifiers)
	if err != nil {
		return it, suppressible{err}
	}
	if d, err = types.Numeric.Def().Fit(d, typmod, false); err != nil {
		return it, errInvalidArgument(n, it, types.Numeric)
	}
	return numberItem(d, nil)
}

// argument returns a method's integer argument i, which a message calls name.
func argument(n *jsonpath.Node, i int, code pgerr.Code, name string) (int32, error) {
	v, err := strconv.ParseInt(n.Args[i].Value.Text(), 10, 32)
	if err != nil {
		return 0, fault(code, "%s of jsonpath item method .%s() is out of range for type integer", name, n.Op)
	}
	return int32(v), nil
}
