package patheval

import (
	"math"
	"strconv"
	"unsafe"

	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsonpath"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// misshapen is the outcome of a step that does not suit its item.
func (e *Evaluator) misshapen(code pgerr.Code, step, wanted string) error {
	if e.forgiving {
		return nil
	}
	return fault(code, "jsonpath %s can only be applied to %s", step, wanted)
}

func (e *Evaluator) key(n *jsonpath.Node, it Item, out *sequence) error {
	switch member, ok := it.Value.Field(n.Name); {
	case ok:
		return e.eval(n.Next, Item{Value: member}, out)
	case !e.forgiving && it.kind() == jsontext.Object:
		return fault(pgerr.SQLJSONMemberNotFound, `JSON object does not contain key "%s"`, n.Name)
	}
	return e.misshapen(pgerr.SQLJSONMemberNotFound, "member accessor", "an object")
}

func (e *Evaluator) anyKey(n *jsonpath.Node, it Item, out *sequence) error {
	if it.kind() != jsontext.Object {
		return e.misshapen(pgerr.SQLJSONObjectNotFound, "wildcard member accessor", "an object")
	}
	return e.eachPart(n.Next, it, out, e.lax)
}

func (e *Evaluator) anyElement(n *jsonpath.Node, it Item, out *sequence) error {
	switch {
	case it.kind() == jsontext.Array:
		return e.eachPart(n.Next, it, out, e.lax)
	case e.lax:
		return e.eval(n.Next, it, out)
	}
	return e.misshapen(pgerr.SQLJSONArrayNotFound, "wildcard array accessor", "an array")
}

// length returns the size of an array. In lax mode any other item is an array of one.
func (e *Evaluator) length(it Item) (int, bool) {
	if it.kind() == jsontext.Array {
		return it.Value.Len(), true
	}
	return 1, e.lax
}

func (e *Evaluator) size(n *jsonpath.Node, it Item, out *sequence) error {
	size, ok := e.length(it)
	if !ok {
		return e.misshapen(pgerr.SQLJSONArrayNotFound, "item method .size()", "an array")
	}
	return e.eval(n.Next, integerItem(int64(size)), out)
}

func (e *Evaluator) subscripts(n *jsonpath.Node, it Item, out *sequence) (err error) {
	size, ok := e.length(it)
	if !ok {
		return e.misshapen(pgerr.SQLJSONArrayNotFound, "array accessor", "an array")
	}
	defer func(outer int) { e.arraySize = outer }(e.arraySize)
	e.arraySize = size
	for i := 0; err == nil && i < len(n.Args); i += 2 {
		var from, to int
		from, err = e.index(n.Args[i], it)
		if to = from; err == nil && n.Args[i+1] != nil {
			to, err = e.index(n.Args[i+1], it)
		}
		if err == nil && !e.forgiving && (from < 0 || from > to || to >= size) {
			err = fault(pgerr.InvalidSQLJSONSubscript, "jsonpath array subscript is out of bounds")
		}
		for at := max(from, 0); err == nil && at <= min(to, size-1); at++ {
			element := it
			if it.kind() == jsontext.Array {
				element.Value = it.Value.At(at)
			}
			err = e.eval(n.Next, element, out)
		}
	}
	return err
}

func (e *Evaluator) index(n *jsonpath.Node, it Item) (int, error) {
	items, err := e.collect(n, it, false)
	defer e.release(items)
	if err != nil {
		return 0, err
	}
	d, ok := items.singleNumber()
	if !ok {
		return 0, fault(pgerr.InvalidSQLJSONSubscript, "jsonpath array subscript is not a single numeric value")
	}
	index, ok := d.Trunc(0).Int64()
	if !ok || index < math.MinInt32 || index > math.MaxInt32 {
		return 0, fault(pgerr.InvalidSQLJSONSubscript, "jsonpath array subscript is out of integer range")
	}
	return int(index), nil
}

// descendants applies the next step to an item at the given level, and to what lies within it.
func (e *Evaluator) descendants(n *jsonpath.Node, it Item, out *sequence, level int) (err error) {
	isLeaf := it.Value.Kind().IsScalar()
	if level >= n.From || level > 0 && isLeaf && n.From == jsonpath.LastLevel && n.To == jsonpath.LastLevel {
		forgiving := e.forgiving
		e.forgiving = true
		err = e.eval(n.Next, it, out)
		e.forgiving = forgiving
	}
	if level == 0 && !isLeaf && e.Silences(err) {
		err = nil // PostgreSQL goes on into the container itself, though not into those within it
	}
	if isLeaf || level >= n.To {
		return err
	}
	e.depth++
	for i := 0; err == nil && i < it.Value.Len(); i++ {
		if err = e.poll(); err == nil {
			err = e.descendants(n, Item{Value: it.Value.At(i)}, out, level+1)
		}
	}
	e.depth--
	return err
}

func (e *Evaluator) filter(n *jsonpath.Node, it Item, out *sequence) error {
	outer := e.current
	e.current = it
	t, err := e.test(n.Args[0], it)
	if e.current = outer; err != nil || t != isTrue {
		return err
	}
	return e.eval(n.Next, it, out)
}

// baseObject is the document, variable or generated object of which the current items are parts.
type baseObject struct {
	value  jsonb.Value
	number int
}

func (e *Evaluator) evalWithin(base baseObject, n *jsonpath.Node, it Item, out *sequence) error {
	outer := e.base
	e.base = base
	err := e.eval(n, it, out)
	e.base = outer
	return err
}

// identify numbers an object by its base object and its position in that.
func (b baseObject) identify(object jsonb.Value) int64 {
	const perBase = 10_000_000_000
	address := func(v jsonb.Value) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(string(v)))) }
	return int64(b.number)*perBase + int64(min(address(object)-address(b.value), uintptr(len(b.value))))
}

func (e *Evaluator) keyValue(n *jsonpath.Node, it Item, out *sequence) error {
	if it.kind() != jsontext.Object {
		return errInapplicable(pgerr.SQLJSONObjectNotFound, n, "an object")
	}
	id := strconv.FormatInt(e.base.identify(it.Value), 10)
	for key, value := range it.Value.Members {
		pair, err := jsonb.Build(func(b *jsonb.Builder) error {
			b.Open(jsontext.Object)
			b.Member("id", jsonb.Number(id))
			b.Member("key", jsonb.String(key))
			b.Member("value", value)
			b.Close()
			return nil
		})
		if e.generated++; err == nil {
			err = e.evalWithin(baseObject{pair, 1 + e.generated}, n.Next, Item{Value: pair}, out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
