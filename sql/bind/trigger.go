package bind

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// The parameters of a trigger's condition.
const (
	NewRow = iota
	OldRow
)

// Assigned returns the columns that the statement's SET lists name.
func (b *Binder) Assigned() []catalog.Ref { return b.assigned }

// TriggerCondition binds the WHEN of a trigger, in which NEW and OLD are parameters of a row type.
func (b *Binder) TriggerCondition(text string, rowType *types.Type) (e *expr.Expr, err error) {
	defer catch(&err)
	statements, err := parse.SQL(text)
	if err != nil {
		return nil, err
	}
	defer b.enter().leave()
	b.env.Variables = triggerRows{rowType}
	when := &clause{name: "trigger WHEN conditions", withoutSubqueries: "trigger WHEN condition"}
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
	row := newParam(index, t.rowType, nowhere)
	row.Name = path[0]
	return row, 1
}
