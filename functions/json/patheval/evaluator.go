// Package patheval evaluates SQL/JSON path expressions over jsonb.
//
// Each node passes its results one at a time to the step after it, and the last step adds them to a
// sequence. Where only existence matters there is no sequence, and the first result ends the walk.
//
// Invariants:
//   - An error that the standard lets a predicate or the silent flag suppress is marked as such
//     where it arises. Any other, cancellation included, always reaches the caller.
//   - Accessors and comparisons allocate nothing, once an Evaluator has run a path.
package patheval

import (
	"errors"
	"unsafe"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsonpath"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/regex"
	"github.com/pgflat/pgflat/internal/types"
)

const (
	maxDepth     = 100_000 // of the walk, which a path and a document multiply
	pollInterval = 1 << 12
	maxSequence  = types.MaxValueBytes / int(unsafe.Sizeof(Item{}))
)

// Item is a JSON value, or a date or time, whose Value is then a string in ISO 8601.
type Item struct {
	Value  jsonb.Value
	moment *moment
}

// kind counts dates and times as a kind of their own.
func (it Item) kind() jsontext.Kind {
	if it.moment != nil {
		return momentKind
	}
	return it.Value.Kind()
}

const momentKind = jsontext.Object + 1

// Variables finds the value of a path's variable.
type Variables interface {
	Lookup(name string) (Item, bool)
}

// Evaluator runs paths, one at a time.
type Evaluator struct {
	Env       *functions.Env
	Variables Variables
	// UseZone allows conversions that depend on the session's time zone.
	UseZone bool
	// Silent says that the caller ignores the errors that may be suppressed.
	Silent bool

	lax       bool
	forgiving bool // a missing key or a value of the wrong shape yields nothing, rather than an error
	root      jsonb.Value
	current   Item // @
	arraySize int  // for last
	base      baseObject
	generated int // objects that keyvalue has made
	depth     int
	steps     int

	path     *jsonpath.Node // whose patterns are compiled
	patterns map[*jsonpath.Node]*regex.Regexp
	results  sequence
	spare    []*sequence
}

type sequence []Item

// suppressible marks an error in the data that a path meets.
type suppressible struct{ error }

func (s suppressible) Unwrap() error { return s.error }

// Silences reports whether err is one that the caller ignores.
func (e *Evaluator) Silences(err error) bool { return e.Silent && isSuppressible(err) }

func isSuppressible(err error) bool {
	_, ok := errors.AsType[suppressible](err)
	return ok
}

// Suppress marks err, unless it is nil, as one that silent evaluation ignores.
func Suppress(err error) error {
	if err == nil {
		return nil
	}
	return suppressible{err}
}

func fault(code pgerr.Code, format string, args ...any) error {
	return suppressible{pgerr.New(code, format, args...)}
}

// errFound ends a walk that needs only one result.
var errFound = errors.New("found")

// Query returns the items that path selects, or those before an error. They are valid until the next call.
func (e *Evaluator) Query(path jsonpath.Path, document jsonb.Value) ([]Item, error) {
	e.start(path, document)
	e.results = e.results[:0]
	if it, ok := e.scalarAt(path.Root); ok {
		e.results = append(e.results, it)
		return e.results, nil
	}
	err := e.eval(path.Root, e.current, &e.results)
	return e.results, err
}

// Exists reports whether path selects anything.
func (e *Evaluator) Exists(path jsonpath.Path, document jsonb.Value) (bool, error) {
	e.start(path, document)
	return e.exists(path.Root, e.current)
}

func (e *Evaluator) start(path jsonpath.Path, document jsonb.Value) {
	if e.path != path.Root {
		e.path, e.patterns = path.Root, nil
	}
	e.lax, e.forgiving = !path.Strict, !path.Strict
	e.root, e.current, e.generated = document, Item{Value: document}, 0
}

// exists goes on past the first result in strict mode, where a later error counts.
func (e *Evaluator) exists(n *jsonpath.Node, it Item) (bool, error) {
	if e.lax {
		err := e.eval(n, it, nil)
		if errors.Is(err, errFound) {
			return true, nil
		}
		return false, err
	}
	items, err := e.collect(n, it, false)
	defer e.release(items)
	return len(*items) > 0, err
}

// collect returns the results of n in a sequence, which the caller releases. In lax mode, unwrap
// replaces each array among them by its elements.
func (e *Evaluator) collect(n *jsonpath.Node, it Item, unwrap bool) (*sequence, error) {
	items := e.acquire()
	err := e.eval(n, it, items)
	if err != nil || !unwrap || !e.lax || len(*items) == 1 && (*items)[0].kind() != jsontext.Array {
		return items, err
	}
	defer e.release(items)
	flat := e.acquire()
	for _, item := range *items {
		if item.kind() != jsontext.Array {
			*flat = append(*flat, item)
		} else if err := e.eachPart(nil, item, flat, false); err != nil {
			return flat, err
		}
	}
	return flat, nil
}

func (e *Evaluator) acquire() *sequence {
	last := len(e.spare) - 1
	if last < 0 {
		return new(sequence)
	}
	items := e.spare[last]
	e.spare, *items = e.spare[:last], (*items)[:0]
	return items
}

func (e *Evaluator) release(items *sequence) { e.spare = append(e.spare, items) }

func (e *Evaluator) poll() error {
	if e.steps++; e.steps%pollInterval != 0 {
		return nil
	}
	return e.Env.Interrupted()
}

// eval applies n and the steps after it to an item. With no n, the item is a result.
func (e *Evaluator) eval(n *jsonpath.Node, it Item, out *sequence) error {
	return e.evalUnwrapping(n, it, out, e.lax)
}

func (e *Evaluator) evalUnwrapping(n *jsonpath.Node, it Item, out *sequence, unwrap bool) (err error) {
	switch {
	case n == nil && out == nil:
		return errFound
	case n == nil && len(*out) >= maxSequence:
		return pgerr.New(pgerr.ProgramLimitExceeded, "jsonpath result exceeds the maximum of %d items", maxSequence)
	case n == nil:
		*out = append(*out, it)
		if len(*out) == cap(*out) {
			return memory.Check(2 * len(*out) * int(unsafe.Sizeof(it)))
		}
		return nil
	case e.depth > maxDepth:
		return pgerr.TooDeep()
	}
	if err = e.poll(); err != nil {
		return err
	}
	if e.depth++; unwrap && it.kind() == jsontext.Array && appliesToElements(n.Op) {
		err = e.eachPart(n, it, out, false)
	} else {
		err = e.apply(n, it, out)
	}
	e.depth--
	return err
}

// appliesToElements reports whether op, given an array in lax mode, works on each of its elements.
func appliesToElements(op jsonpath.Op) bool {
	return op == jsonpath.Key || op == jsonpath.AnyKey || op == jsonpath.Filter || op >= jsonpath.KeyValue
}

// eachPart applies n to each element or member of a container.
func (e *Evaluator) eachPart(n *jsonpath.Node, container Item, out *sequence, unwrap bool) error {
	for i := range container.Value.Len() {
		if err := e.evalUnwrapping(n, Item{Value: container.Value.At(i)}, out, unwrap); err != nil {
			return err
		}
	}
	return nil
}

func (e *Evaluator) apply(n *jsonpath.Node, it Item, out *sequence) (err error) {
	switch n.Op {
	case jsonpath.Literal:
		return e.eval(n.Next, Item{Value: n.Value}, out)
	case jsonpath.Root:
		return e.evalWithin(baseObject{value: e.root}, n.Next, Item{Value: e.root}, out)
	case jsonpath.Current:
		return e.eval(n.Next, e.current, out)
	case jsonpath.Variable:
		return e.variable(n, out)
	case jsonpath.Last:
		return e.eval(n.Next, integerItem(int64(e.arraySize-1)), out)
	case jsonpath.Key:
		return e.key(n, it, out)
	case jsonpath.AnyKey:
		return e.anyKey(n, it, out)
	case jsonpath.AnyElement:
		return e.anyElement(n, it, out)
	case jsonpath.Subscripts:
		return e.subscripts(n, it, out)
	case jsonpath.Descendants:
		return e.descendants(n, it, out, 0)
	case jsonpath.Filter:
		return e.filter(n, it, out)
	case jsonpath.Size:
		return e.size(n, it, out)
	case jsonpath.KeyValue:
		return e.keyValue(n, it, out)
	case jsonpath.Plus, jsonpath.Minus:
		return e.sign(n, it, out)
	}
	if it, err = e.compute(n, it); err != nil {
		return err
	}
	return e.eval(n.Next, it, out)
}

// compute applies an operation that has exactly one result.
func (e *Evaluator) compute(n *jsonpath.Node, it Item) (Item, error) {
	switch {
	case n.Op.IsPredicate():
		t, err := e.test(n, it)
		return Item{Value: truthValues[t]}, err
	case n.Op <= jsonpath.Modulo:
		return e.arithmetic(n, it)
	case n.Op >= jsonpath.Datetime:
		return e.datetime(n, it)
	}
	return e.convert(n, it)
}

func (e *Evaluator) variable(n *jsonpath.Node, out *sequence) error {
	if value, ok := e.Variables.Lookup(n.Name); ok {
		return e.evalWithin(baseObject{value.Value, 1}, n.Next, value, out)
	}
	return pgerr.New(pgerr.UndefinedObject, `could not find jsonpath variable "%s"`, n.Name)
}
