package explain

import (
	"slices"

	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/sql/plan"
)

// indexScan names the first index that a scan may use, and then the others that it weighs against it.
func (d *describer) indexScan(access *plan.Access) *entry {
	ranges := access.Ranges()
	if ranges[0].Index == plan.ByTID && len(ranges) == 1 {
		e := newEntry("Tid Scan")
		e.details = append(e.details, d.exprs("TID Key", ranges[0].Exprs()))
		return e
	}
	first, e := ranges[0], newEntry("Index Scan")
	if access.Top != nil && access.Top.Backward {
		e.title += " Backward"
	}
	e.title, e.subject = e.title+" using "+ident.Quote(first.Index.Name.Name), []property{text("Index Name", first.Index.Name.Name)}
	if values := first.Exprs(); len(values) > 0 {
		e.details = append(e.details, d.exprs("Index Key", values))
	}
	others := indexNames(ranges)[1:]
	if len(others) > 0 {
		e.details = append(e.details, list("Other Indexes", others))
	}
	return e
}

func (d *describer) conflict(c *plan.Choice) []property {
	details := []property{text("Conflict Resolution", [...]string{"NOTHING", "UPDATE"}[len(c.Actions)])}
	var names []string
	for _, index := range c.Arbiters {
		names = append(names, index.Name.Name)
	}
	if names != nil {
		details = append(details, list("Conflict Arbiter Indexes", names))
	}
	if len(c.Actions) > 0 && c.Actions[0].When != nil {
		details = append(details, text("Conflict Filter", d.Expr(c.Actions[0].When)))
	}
	return details
}

func indexNames(ranges []*plan.IndexRange) (names []string) {
	for _, r := range ranges {
		if name := r.Index.Name.Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
