// Package plan turns a bound query into a tree of nodes to run. It works in four passes:
//
//  1. lower builds the nodes that the clauses describe, inlines views, policies, CTEs and SQL functions,
//     and folds constants.
//  2. push moves conditions towards the scans, turns correlated subqueries into joins, and orders joins
//     by their estimated cost.
//  3. implement chooses index ranges, lookups or hash joins and their feeds, bounded sorts and searches.
//  4. prune drops the columns that nothing uses.
//
// Invariants:
//   - A variable is defined by one node, so it means the same wherever it is used. Each use of a view
//     or inlined CTE gets variables of its own.
//   - A volatile expression is never copied, moved past another node, or computed fewer times.
//   - Nothing that could fail, or that a user wrote, is computed for a row that a policy or a
//     security barrier hides.
//   - Row counts steer choices and never decide a result, so a plan stays right as tables change.
//     One that Assumes must be found to suit the parameters of each execution.
package plan

import (
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Env is what the planner needs from outside.
type Env struct {
	Catalog *catalog.Catalog
	Security
	Statistics
	// Rows returns the present size of a table.
	Rows func(table types.OID) int
	// Body returns the one query of a set-returning function, if that may run in place of a call; or nil.
	// Its parameters stand for the arguments.
	Body func(call *expr.Expr) (*expr.Query, error)
	// Interrupted, if set, returns the reason why planning must stop, or nil.
	Interrupted func() error
}

// Statistics is what estimates are made from.
type Statistics struct {
	// Params are the values with which the plan is about to run, or nil.
	Params []*types.Column
	// RowsPerValue estimates how many rows share a value of the first key of a B-tree index.
	RowsPerValue func(*catalog.Index) (float64, error)
	// RowsComparing counts the entries of one whose first key has one of outcomes against a value.
	RowsComparing func(index *catalog.Index, value *types.Column, outcomes expr.Comparison) (int, error)
	// Sample returns a column for some rows of a table: the same for each position, and a batch at most.
	Sample func(table types.OID, position int) *types.Column
	// Bulky, if set, returns those of some positions at which a table has long values.
	Bulky func(table types.OID, positions []int) []int
	// Select returns the rows that meet a condition, in a batch whose columns are the variables in layout.
	Select func(condition *expr.Expr, layout []*expr.Expr, batch *types.Batch) (types.Selection, error)
	// Evaluate computes an expression that has no variables or parameters.
	Evaluate func(*expr.Expr) (*types.Column, error)
}

// The work is done by four types. Each is built on the one before, and knows none after it.

// inspector answers what an expression or node is, whatever the tables hold.
type inspector struct {
	Env
	effort
	plan *Plan
	err  error // the first; planning goes on regardless, and its result is dropped

	foldsNothing bool
}

// estimator says how many rows a node yields, and at what cost.
type estimator struct {
	inspector
	scanned     scannedColumns
	origins     map[expr.VarID]*expr.Expr
	pairings    map[*expr.Expr]pairing
	leadingKeys []*leadingKey
	samples     samples
	generic     bool // the plan is to rest on no verdict
}

// planner rewrites a tree of nodes, in the passes push, implement and prune.
type planner struct {
	estimator
	ordered     map[*Join]*Search // the joins that must keep the order of a search on their left
	driven      map[*Join]bool    // those whose left side has the driver of a sort
	seldomBound varSet            // outer variables that take no more than seldom values
	shares      map[Node]float64  // of their rows, for the nodes that are not read to the end
	copiedSorts int               // that have a Fallback
}

// lowering makes nodes of a bound query, and has each subquery planned as it goes.
type lowering struct {
	planner
	vars    map[expr.VarID]*expr.Expr // the plan's variable for each of the bound tree's
	ctes    map[*expr.CTE]*Shared
	working map[*expr.CTE]*WorkingTable
	targets map[*expr.Table]*Write
	marks   []RowMark    // of the queries that are being lowered
	unread  []*Project   // their scalar functions in FROM, each until its value is used
	indexed []*expr.Expr // what parameters may spell in another way
	copied  expr.Source  // all that the statement reads, if it takes every row as it comes

	reader  *acl.User        // as whom the tables that are being lowered are read
	applied []*catalog.Table // those whose policies' subqueries are being lowered

	inlining  []types.OID  // the functions whose queries are being lowered
	arguments []*expr.Expr // of the last of those
}

// Build plans a query. A plan for the present parameters alone has to be checked, and often made again, so
// one for all of them is better if it is surely quick.
func Build(q *expr.Query, env Env) (*Plan, error) {
	chosen, err := build(q, env, false)
	if err == nil && chosen.HasVerdicts() {
		if generic, err := build(q, env, true); err == nil && generic.cost < worthChoosing {
			return generic, nil
		}
	}
	return chosen, err
}

func build(q *expr.Query, env Env, generic bool) (_ *Plan, err error) {
	defer pgerr.Catch(&err)
	p := &lowering{
		vars: make(map[expr.VarID]*expr.Expr, 2*len(q.Outputs)), ctes: map[*expr.CTE]*Shared{}, working: map[*expr.CTE]*WorkingTable{},
		targets: map[*expr.Table]*Write{}, reader: env.User,
	}
	p.Env, p.plan, p.generic = env, &Plan{}, generic
	p.origins, p.pairings = map[expr.VarID]*expr.Expr{}, map[*expr.Expr]pairing{}
	p.ordered, p.driven, p.seldomBound, p.shares = map[*Join]*Search{}, map[*Join]bool{}, varSet{}, map[Node]float64{}
	if q.Where == nil && q.OrderBy == nil && q.Grouping == nil && q.Windows == nil {
		p.copied = q.From
	}
	lowered := p.query(q)
	root := p.implement(p.priced(p.push(lowered.node, nil)))
	p.notePaging(root, false)
	p.plan.Root = p.pruneTo(root, lowered.outputs)
	p.plan.settleAssumptions()
	if p.err != nil {
		return nil, p.err
	}
	return p.plan, nil
}

// rows is a node together with those of its columns that are a query's outputs.
type rows struct {
	node    Node
	outputs []*expr.Expr
}

// optimize returns the final form of a lowered query, which yields exactly its outputs.
func (p *planner) optimize(r rows) Node {
	return p.pruneTo(p.implement(p.priced(p.push(r.node, nil))), r.outputs)
}

// priced adds the cost of a query to that of the plan, if anything will depend on that.
func (p *planner) priced(n Node) Node {
	if p.generic || p.plan.Assumes() {
		p.plan.cost += p.cost(n)
	}
	return n
}

func (p *inspector) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}
