package scope

import (
	"fmt"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/bind/internal/resolve"
)

// This file explains why a name reaches nothing, and suggests what may have been meant.

const OutOfReach = `but it cannot be referenced from this part of the query.`

func invalidReference(name string, at int32, code pgerr.Code) *pgerr.Error {
	return pgerr.New(code, `invalid reference to FROM-clause entry for table "%s"`, name).At(at)
}

func (e Entry) checkAllowed(at int32) {
	if e.barred {
		panic(invalidReference(e.Name, at, pgerr.InvalidColumnReference).
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference."))
	}
}

func (l *Level) missingItem(n resolve.QualifiedName, at int32) *pgerr.Error {
	for s := l; s != nil; s = s.parent {
		for _, it := range s.Items {
			if it.Name != n.Name && (it.Object == nil || it.Object.Identity().Name.Name != n.Name) {
				continue
			}
			e := invalidReference(n.Name, at, pgerr.UndefinedTable)
			if _, reached := l.findItem(resolve.QualifiedName{Name: it.Name}, at); reached == it && it.Name != n.Name {
				return e.WithHint(`Perhaps you meant to reference the table alias "%s".`, it.Name)
			}
			if s.Clause == From && s != l {
				e.Hint = "To reference that table, you must mark this subquery with LATERAL."
			}
			return e.WithDetail(`There is an entry for table "%s", `+OutOfReach, it.Name)
		}
	}
	return pgerr.New(pgerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, n.Name).At(at)
}

// UndefinedColumn returns the error for a name that reaches nothing. table is its qualifier, or "".
func (l *Level) UndefinedColumn(table, name string, at int32) *pgerr.Error {
	e := pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name).At(at)
	if table != "" {
		e.Message = fmt.Sprintf("column %s.%s does not exist", table, name)
	}
	nearest := nearestColumns{distance: maxMisspelling}
	for s := l; s != nil; s = s.parent {
		for _, it := range s.Items {
			if nearest.consider(it, table, name); nearest.distance == 0 {
				if s.Clause == From && s != l {
					e.Hint = "To reference that column, you must mark this subquery with LATERAL."
				}
				return e.WithDetail(`There is a column named "%s" in table "%s", `+OutOfReach, name, it.Name)
			}
		}
	}
	if n := len(nearest.names); n == 1 || n == 2 {
		e.Hint = "Perhaps you meant to reference " + strings.Join(nearest.names, " or ") + "."
	}
	return e
}

// maxMisspelling is the most edits by which a suggestion may differ from what was written.
const maxMisspelling = 3

type nearestColumns struct {
	distance int
	names    []string
}

func (n *nearestColumns) consider(it *Item, table, name string) {
	if it.Relation == nil {
		return
	}
	penalty := 0
	if table != "" {
		penalty = editDistance(table, it.Name)
	}
	for _, c := range it.Columns {
		edits := editDistance(name, c.Name)
		if edits > len(name)/2 || edits+penalty > n.distance {
			continue
		}
		if edits+penalty < n.distance {
			n.distance, n.names = edits+penalty, nil
		}
		n.names = append(n.names, fmt.Sprintf(`the column "%s.%s"`, it.Name, c.Name))
	}
}

// editDistance is Levenshtein's, in characters.
func editDistance(a, b string) int {
	target := []rune(b)
	row := make([]int, len(target)+1)
	for j := range row {
		row[j] = j
	}
	for _, from := range a {
		diagonal := row[0]
		row[0]++
		for j, to := range target {
			if from != to {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(target)]
}
