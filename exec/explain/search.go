package explain

import (
	"fmt"
	"regexp"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// multiplyAddCost makes a thousand of them cost as much as handling one row.
const multiplyAddCost = rowCost / 1000

// longVector matches the components of a vector literal after the third.
var longVector = regexp.MustCompile(`('\[(?:[^,\]]+,){3})[^,\]]+,[^\]]+\]`)

// search describes the one operator as its two halves: a full scan that feeds a bounded heap.
func (d *describer) search(n *plan.Search) *entry {
	score := fmt.Sprintf("%s(%s, %s)", n.Metric.Function, n.Scan.Table.Columns[n.Position].Name, d.Expr(n.Query))
	if !d.verbose {
		score = longVector.ReplaceAllString(score, "$1...]")
	}
	scan := newEntry("Full Scan").on("Relation Name", n.Scan.Table.Name.Name, n.Scan.Alias)
	for _, r := range n.Radii {
		d.names[r.Score.ID] = func() string { return score }
		scan.details = append(scan.details, text("Radius", d.Expr(r.Condition)))
	}
	if n.Scan.Access != nil {
		scan.details = append(scan.details, list("Narrowing Indexes", indexNames(n.Scan.Access.Ranges())))
	}
	if n.Filter != nil {
		scan.details = append(scan.details, text("Filter", d.Expr(n.Filter)))
	}
	if n.Late != nil {
		scan.details = append(scan.details, text("Late Filter", d.Expr(n.Late)))
	}
	heap := d.heap(n, score)
	var components, columnBytes, sketchBytes float64
	for _, part := range d.Snapshot.Table(n.Scan.Table.OID).Parts() {
		vectors := part.Vectors(n.Position)
		scan.rows += float64(part.Live())
		count, bytes := vectors.Size()
		components, columnBytes = components+float64(count), columnBytes+float64(bytes)
		sketchBytes += float64(vectors.Sketch.Bytes())
	}
	scan.cost, scan.width = multiplyAddCost*components, int(columnBytes/max(scan.rows, 1))
	if d.costs {
		scan.details = append(scan.details,
			number("Multiply-Adds", components, 0), number("Column Bytes", columnBytes, 0), number("Sketch Bytes", sketchBytes, 0))
	}
	if d.Execution != nil {
		d.addCounters(n, heap, scan)
	}
	heap.children, heap.cost = []*entry{scan}, scan.cost
	return heap
}

func (d *describer) heap(n *plan.Search, score string) *entry {
	if n.AsStored {
		return newEntry("Radius Search")
	}
	key := expr.SortKey{Expr: expr.NewVar("", types.Float8.Type, types.NoTypmod), Descending: n.Descending, NullsFirst: n.NullsFirst}
	d.names[key.Expr.ID] = func() string { return score }
	heap := newEntry("Bounded Heap", list("Sort Key", []string{d.SortKey(key)}))
	if n.Limit != nil {
		heap.details = append(heap.details, d.heapSize(n.Limit, n.Offset))
	}
	return heap
}

func (d *describer) addCounters(n *plan.Search, heap, scan *entry) {
	scan.stats = d.Execution.Stats(n)
	for _, counter := range scan.stats.Counters {
		p := number(counter.Name, float64(counter.Value), 0)
		switch {
		case counter.Text != "":
			p = text(counter.Name, counter.Text)
		case counter.Name == "Rows Scored":
			scan.stats.Rows = counter.Value
		case counter.Name == "Heap Replacements":
			heap.details = append(heap.details, p)
			continue
		}
		scan.details = append(scan.details, p)
	}
}
