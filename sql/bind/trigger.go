package bind

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/parse"
)

// The parameters of a trigger's condition.
const (
	NewRow = iota
	OldRow
)

// TriggerCondition binds the WHEN of a trigger, in which NEW and OLD are parameters of a row type.
func (b *Binder) TriggerCondition(text string, rowType *types.Type) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	statements, err := parse.Shared(text)
	if err != nil {
		return nil, err
	}
	defer b.leave(b.enter())
	b.names.Env.Variables = triggerRows{rowType}
	when := &scope.Clause{Name: "trigger WHEN conditions", WithoutSubqueries: "trigger WHEN condition"}
	return b.condition(when, statements[0].Node.GetSelectStmt().TargetList[0].GetResTarget().Val, "WHEN"), nil
}

type triggerRows struct{ rowType *types.Type }

func (triggerRows) Table(string) *expr.Expr { return nil }

func (triggerRows) Conflict() Conflict      { return UseVariable }
func (triggerRows) Numbered(int) *expr.Expr { return nil }

func (t triggerRows) Named(path []string) (*expr.Expr, int) {
	index := slices.Index([]string{NewRow: "new", OldRow: "old"}, path[0])
	if index < 0 {
		return nil, 0
	}
	row := build.Param(index, t.rowType, expr.Nowhere)
	row.Name = path[0]
	return row, 1
}
