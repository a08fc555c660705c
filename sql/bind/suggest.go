package bind

import (
	"fmt"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// This file explains why a name reaches nothing, and suggests what may have been meant.

const outOfReach = `but it cannot be referenced from this part of the query.`

func invalidReference(name string, at int32, code pgerr.Code) *pgerr.Error {
	return errorAt(at, code, `invalid reference to FROM-clause entry for table "%s"`, name)
}

func (e entry) checkAllowed(at int32) {
	if e.barred {
		panic(invalidReference(e.name, at, pgerr.InvalidColumnReference).
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference."))
	}
}

func (b *Binder) missingItem(n qualifiedName, at int32) *pgerr.Error {
	for s := b.scope; s != nil; s = s.parent {
		for _, it := range s.items {
			if it.name != n.name && (it.object == nil || it.object.Identity().Name.Name != n.name) {
				continue
			}
			e := invalidReference(n.name, at, pgerr.UndefinedTable)
			if _, reached := b.findItem(qualifiedName{name: it.name}, at); reached == it && it.name != n.name {
				return e.WithHint(`Perhaps you meant to reference the table alias "%s".`, it.name)
			}
			if s.clause == fromClause && s != b.scope {
				e.Hint = "To reference that table, you must mark this subquery with LATERAL."
			}
			return e.WithDetail(`There is an entry for table "%s", `+outOfReach, it.name)
		}
	}
	return errorAt(at, pgerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, n.name)
}

func (b *Binder) undefinedColumn(table, name string, at int32) *pgerr.Error {
	e := errorAt(at, pgerr.UndefinedColumn, `column "%s" does not exist`, name)
	if table != "" {
		e.Message = fmt.Sprintf("column %s.%s does not exist", table, name)
	}
	nearest := nearestColumns{distance: maxMisspelling}
	for s := b.scope; s != nil; s = s.parent {
		for _, it := range s.items {
			if nearest.consider(it, table, name); nearest.distance == 0 {
				if s.clause == fromClause && s != b.scope {
					e.Hint = "To reference that column, you must mark this subquery with LATERAL."
				}
				return e.WithDetail(`There is a column named "%s" in table "%s", `+outOfReach, name, it.name)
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

func (n *nearestColumns) consider(it *item, table, name string) {
	if it.relation == nil {
		return
	}
	penalty := 0
	if table != "" {
		penalty = editDistance(table, it.name)
	}
	for _, c := range it.columns {
		edits := editDistance(name, c.name)
		if edits > len(name)/2 || edits+penalty > n.distance {
			continue
		}
		if edits+penalty < n.distance {
			n.distance, n.names = edits+penalty, nil
		}
		n.names = append(n.names, fmt.Sprintf(`the column "%s.%s"`, it.name, c.name))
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
