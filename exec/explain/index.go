package explain

import (
	"slices"

	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/sql/plan"
)

// indexScan names the first index that a scan may use, and then the others that it weighs against it.
func (d *describer) indexScan(access *plan.Access) *entry {
	ranges := access.Ranges()
	first, e := ranges[0], newEntry("Index Scan")
	if access.Top != nil && !access.Top.Forward {
		e.title += " Backward"
	}
	e.title, e.subject = e.title+" using "+ident.Quote(first.Index.Name.Name), []property{text("Index Name", first.Index.Name.Name)}
	if values := first.Exprs(); len(values) > 0 {
		e.details = append(e.details, d.exprs("Index Key", values))
	}
	var others []string
	for _, r := range ranges {
		if name := r.Index.Name.Name; r.Index != first.Index && !slices.Contains(others, name) {
			others = append(others, name)
		}
	}
	if others != nil {
		e.details = append(e.details, list("Other Indexes", others))
	}
	return e
}
