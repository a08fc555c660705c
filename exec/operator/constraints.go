package operator

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// constraints checks the new rows of a table and words their faults.
type constraints struct {
	env    *functions.Env
	table  *catalog.Table
	failed []*eval.Expr // for each check, whether it is false
	// unread has the positions at which an update has NULL for the value that it keeps, and readOld gives that.
	unread  []int
	readOld func(position int) *types.Column
}

func (b builder) constraints(table *catalog.Table) *constraints {
	c := &constraints{env: b.Env, table: table}
	for _, check := range table.Checks {
		c.failed = append(c.failed, b.scope.Compile(expr.NewNot(check.Condition), table.Vars()))
	}
	return c
}

// check returns how many rows precede the first that breaks NOT NULL or a CHECK, and its fault.
func (c *constraints) check(batch *types.Batch) (valid int, fault error) {
	for i := range c.table.Columns {
		column, nulls := &c.table.Columns[i], batch.Columns[i].Nulls()
		if len(nulls) == 0 || !column.NotNull || slices.Contains(c.unread, i) {
			continue
		}
		if k := slices.IndexFunc(batch.Rows, func(row int32) bool { return nulls[row] }); k >= 0 {
			e := c.rowFault(batch, k, pgerr.New(pgerr.NotNullViolation,
				`null value in column "%s" of relation "%s" violates not-null constraint`, column.Name, c.table.Name.Name))
			e.Column, fault = column.Name, e
		}
	}
	for i, check := range c.table.Checks {
		bad, err := c.failed[i].Select(batch)
		if err != nil {
			return 0, err
		}
		if len(bad) > 0 {
			e := c.rowFault(batch, slices.Index(batch.Rows, bad[0]), pgerr.New(pgerr.CheckViolation,
				`new row for relation "%s" violates check constraint "%s"`, c.table.Name.Name, check.Name))
			e.Constraint, fault = check.Name, e
		}
	}
	return len(batch.Rows), fault
}

// rowFault completes e for the k-th row of batch, and cuts the batch off before that row.
func (c *constraints) rowFault(batch *types.Batch, k int, e *pgerr.Error) *pgerr.Error {
	const longestValue = 64
	user := c.env.Session.User()
	var names, values []string
	for i, column := range c.table.Columns {
		if !c.table.Discloses(user, column.Number) {
			continue
		}
		value := c.text(batch.Columns[i], int(batch.Rows[k]))
		if slices.Contains(c.unread, i) {
			value = c.text(c.readOld(i), k)
		}
		if len(value) > longestValue {
			value = strings.ToValidUTF8(value[:longestValue], "") + "..."
		}
		names, values = append(names, column.Name), append(values, value)
	}
	batch.Rows = batch.Rows[:k]
	e.Schema, e.Table = c.table.Name.Schema, c.table.Name.Name
	switch {
	case c.table.Discloses(user, 0):
		return e.WithDetail("Failing row contains (%s).", strings.Join(values, ", "))
	case names != nil:
		return e.WithDetail("Failing row contains (%s) = (%s).", strings.Join(names, ", "), strings.Join(values, ", "))
	}
	return e
}

func (c *constraints) text(column *types.Column, row int) string {
	if column.IsNull(row) {
		return "null"
	}
	return string(column.FormatText(c.env.Context, nil, row))
}
