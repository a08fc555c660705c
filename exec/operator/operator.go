package operator

import (
	"fmt"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// operator yields the rows of one plan node.
type operator interface {
	// Open starts or rewinds the operator, under the present values of the outer variables.
	Open() error
	// Next returns the next batch, or nil at the end, after which only Open may be called.
	Next() (*types.Batch, error)
}

// builder makes operators. It is passed by value, and describes the place in the plan.
type builder struct {
	*Execution
	// mayStop is set if the consumer may not want every row, as under a LIMIT.
	mayStop bool
	// ahead is set within a plan that is run again for each outer row.
	ahead *foresight
	// recheck is set while a node reads its input again for rows that others have updated.
	recheck []*recheck
	// slack, if set, is how many rows a sort or search must yield beyond its limit.
	slack *int64
	// reach is set beneath a sort that has a Driver.
	reach *reach
	// skipped is where a scan tells the limit above how many rows of its offset it has left out.
	skipped *int64
	// lane, if set, stands for the scan beneath a spread.
	lane operator
	// given, if set, yields the rows of a plan.Stream in place of the client.
	given stream
}

// stopping returns the builder for an input that may be abandoned.
func (b builder) stopping() builder { b.mayStop = true; return b }

// draining returns the builder for an input that is read to its end.
func (b builder) draining() builder { b.mayStop = false; return b }

// build returns the operator for node. It compiles all of its expressions before it returns, which
// is how the scope learns what they depend on.
func (b builder) build(node plan.Node) operator {
	b.once = b.once || !b.restarts(node)
	b.scope.Poll() // operators do their share before or after that of their inputs
	op := b.operatorFor(node)
	if b.scope.Poll(); b.Analyze {
		op = b.measure(node, op)
	}
	return op
}

func (b builder) operatorFor(node plan.Node) operator {
	if op := b.spreading(node); op != nil {
		return op
	}
	switch node := node.(type) {
	case *plan.Scan:
		return b.scan(node)
	case *plan.Search:
		return b.search(node)
	case *plan.Write:
		return b.write(node)
	case *plan.LockRows:
		return b.lockRows(node)
	case *plan.Values:
		return b.values(node)
	case *plan.Stream:
		if b.given != nil {
			return b.given
		}
		return stream(b.Stream)
	case *plan.Filter:
		return b.filter(node)
	case *plan.Project:
		return b.project(node)
	case *plan.Expand:
		return b.expand(node)
	case *plan.Join:
		return b.join(node)
	case *plan.Apply:
		return b.apply(node)
	case *plan.Lookup:
		return b.lookup(node)
	case *plan.Aggregate:
		return b.aggregate(node)
	case *plan.Window:
		return b.window(node)
	case *plan.Sort:
		if node.Paging != nil && (node.Paging.Limited || b.fetched) {
			return b.pagedSort(node)
		}
		if node.Presorted > 0 {
			return b.presorted(node)
		}
		return b.sort(node)
	case *plan.Limit:
		return b.limit(node)
	case *plan.Distinct:
		return b.distinct(node)
	case *plan.Append:
		return b.concatenation(node)
	case *plan.SetOperation:
		return b.setOperation(node)
	case *plan.SharedScan:
		return b.reader(b.sharedSpool(node.Shared))
	case *plan.Recursion:
		return b.recursion(node)
	case *plan.WorkingScan:
		return b.workingScan(node)
	}
	panic(fmt.Sprintf("operator: no operator for %T", node))
}

// compile prepares e, which may be nil, for the batches of input. A nil input has no columns.
func (b builder) compile(e *expr.Expr, input plan.Node) *eval.Expr {
	return b.scope.Compile(e, layoutOf(input))
}

// compileList is compile for several expressions.
func (b builder) compileList(exprs []*expr.Expr, input plan.Node) *eval.List {
	return b.scope.CompileList(exprs, layoutOf(input))
}

func layoutOf(node plan.Node) []*expr.Expr {
	if node == nil {
		return nil
	}
	return node.Info().Columns
}

// newColumns returns an empty column for each expression.
func newColumns(exprs []*expr.Expr) []*types.Column { return types.NewColumns(eval.Types(exprs)) }

// pull is input.Next after a check for cancellation.
func pull(env *functions.Env, input operator) (*types.Batch, error) {
	if err := env.Interrupted(); err != nil {
		return nil, err
	}
	return input.Next()
}

// drain opens input and gives consume each of its batches.
func drain(env *functions.Env, input operator, consume func(*types.Batch) error) error {
	if err := input.Open(); err != nil {
		return err
	}
	for {
		batch, err := pull(env, input)
		if batch == nil || err != nil {
			return err
		}
		if err := consume(batch); err != nil {
			return err
		}
	}
}

// narrow returns the next batch of input in which keep selects a row, as out.
func narrow(env *functions.Env, input operator, out *types.Batch, keep func(*types.Batch) (types.Selection, error)) (*types.Batch, error) {
	for {
		batch, err := pull(env, input)
		if batch == nil || err != nil {
			return nil, err
		}
		if out.Rows, err = keep(batch); err != nil {
			return nil, err
		}
		if len(out.Rows) > 0 {
			out.Columns = batch.Columns
			return out, nil
		}
	}
}

// zeros maps every row of a batch to group or row 0.
var zeros = make([]int32, types.BatchSize)

// resized returns s with length n and arbitrary contents.
func resized[S ~[]T, T any](s S, n int) S { return slices.Grow(s[:0], n)[:n] }

// zeroed returns s with n zero values.
func zeroed[S ~[]T, T any](s S, n int) S { return append(s[:0], make(S, n)...) }

// put stores a value in a map that may be nil yet, so that simple statements make none.
func put[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}
