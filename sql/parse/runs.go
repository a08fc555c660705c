package parse

import (
	"slices"
	"sort"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/lists"
)

// A bulk INSERT or a long IN list is mostly literals, and an ORM's SELECT is mostly the names of
// columns. Sending those through C costs more than all the rest of the statement, so they are read
// here. The grammar sees a zero in their place, and they replace it in its tree, which comes out the same.

// minBulkBytes is the shortest text in which looking for them pays.
const minBulkBytes = 128

// run is neighbouring rows of a VALUES or items of an IN list or ARRAY that are all literals, or the
// plain columns with which a SELECT list or RETURNING starts.
type run struct {
	start, end int
	kind       runKind
	nodes      []*pg.Node
	// A run of whole statements has these instead: the rows of the one before it, and each of them.
	first   []*pg.Node
	repeats []repeat
}

type runKind uint8

const (
	ofItems runKind = iota + 1
	ofRows
	ofColumns
	ofRepeats
)

var placeholders = [...]string{ofItems: "0", ofRows: "(0)", ofColumns: "0 ", ofRepeats: ""}

// parseInBulk is rawParse for a text with runs. It returns nil for any other, and on error.
func parseInBulk(text string) *pg.ParseResult {
	if len(text) < minBulkBytes {
		return nil
	}
	runs := findRuns(text)
	if len(runs) == 0 {
		return nil
	}
	shortened, hidden := hide(text, runs)
	tree, err := parseRestoring(shortened, hidden)
	if err != nil || slices.ContainsFunc(hidden, func(r hiddenRun) bool { return !r.restored && r.kind != ofRepeats }) {
		return nil
	}
	for _, raw := range tree.Stmts {
		start := hidden.original(raw.StmtLocation)
		if raw.StmtLen > 0 {
			raw.StmtLen = hidden.original(raw.StmtLocation+raw.StmtLen) - start
		}
		raw.StmtLocation = start
	}
	if tree.Stmts = withRepeats(tree.Stmts, runs); tree.Stmts == nil {
		return nil
	}
	return tree
}

// hiddenRuns is what has been taken out of a text, in its order.
type hiddenRuns []hiddenRun

type hiddenRun struct {
	run
	// after is where its placeholder ends in the shortened text, and cut how much is missing before there.
	after, cut int32
	restored   bool // the grammar repeats some parts of a tree, so it may be needed again
}

func hide(text string, runs []run) (shortened string, h hiddenRuns) {
	var kept strings.Builder
	from := 0
	h = lists.Map(runs, func(r run) hiddenRun {
		kept.WriteString(text[from:r.start])
		kept.WriteString(placeholders[r.kind])
		from = r.end
		return hiddenRun{run: r, after: int32(kept.Len()), cut: int32(from - kept.Len())}
	})
	return kept.String() + text[from:], h
}

// original returns the location in the whole text for one in the shortened text.
func (h hiddenRuns) original(location int32) int32 {
	if before := sort.Search(len(h), func(i int) bool { return h[i].after > location }); before > 0 {
		return location + h[before-1].cut
	}
	return location
}

// restore takes each message once it has been read.
func (h hiddenRuns) restore(message any) {
	switch n := message.(type) {
	case *pg.InsertStmt:
		h.restoreColumns(&n.ReturningList)
	case *pg.UpdateStmt:
		h.restoreColumns(&n.ReturningList)
	case *pg.DeleteStmt:
		h.restoreColumns(&n.ReturningList)
	case *pg.SelectStmt:
		h.restoreColumns(&n.TargetList)
		for i, row := range slices.Backward(n.ValuesLists) {
			if items := row.GetList().GetItems(); len(items) == 1 {
				n.ValuesLists = h.replace(n.ValuesLists, i, items[0], ofRows)
			}
		}
	case *pg.A_ArrayExpr:
		if len(n.Elements) > 0 {
			n.Elements = h.replace(n.Elements, 0, n.Elements[0], ofItems)
		}
	case *pg.A_Expr:
		if list := n.Rexpr.GetList(); n.Kind == pg.A_Expr_Kind_AEXPR_IN && list != nil {
			list.Items = h.replace(list.Items, 0, list.Items[0], ofItems)
		}
	}
}

func (h hiddenRuns) restoreColumns(targets *[]*pg.Node) {
	if len(*targets) > 0 {
		*targets = h.replace(*targets, 0, (*targets)[0].GetResTarget().GetVal(), ofColumns)
	}
}

// replace puts a run in place of nodes[i], if zero is that of a run of that kind.
func (h hiddenRuns) replace(nodes []*pg.Node, i int, zero *pg.Node, kind runKind) []*pg.Node {
	start := int(zero.GetAConst().GetLocation()) - strings.IndexByte(placeholders[kind], '0')
	at, found := sort.Find(len(h), func(i int) int { return start - h[i].start })
	if found && h[at].kind == kind {
		h[at].restored = true
		return slices.Clip(slices.Concat(nodes[:i], h[at].nodes, nodes[i+1:]))
	}
	return nodes
}

func findRuns(text string) (runs []run) {
	r, insert := literalReader{lexer: lexer{text: text}}, -1
	for kind, token := r.next(); kind != endToken; kind, token = r.next() {
		var found run
		switch {
		case token == ";":
			insert = -1
		case kind != wordToken:
		case insert < 0 && strings.EqualFold(token, "insert"):
			insert = r.at - len(token)
		case strings.EqualFold(token, "values"):
			if found = r.rows(); len(found.nodes) == 0 && r.skipRow() && r.punctuation(',') {
				found = r.rows()
			}
		case strings.EqualFold(token, "in") && r.punctuation('('):
			found = r.list(')', 0)
		case strings.EqualFold(token, "array") && r.punctuation('['):
			found = r.list(']', 0)
		case strings.EqualFold(token, "select"), strings.EqualFold(token, "returning"):
			r.acceptTokens("distinct")
			found = r.columns()
		}
		if len(found.nodes) > 0 {
			runs = append(runs, found)
		}
		if found.kind == ofRows && len(found.nodes) > 0 && insert >= 0 {
			if more := r.repeats(insert, found); more.repeats != nil {
				runs = append(runs, more)
			}
		}
	}
	return runs
}

// skipRow passes a pair of brackets, and what is between them.
func (r *literalReader) skipRow() bool {
	if !r.punctuation('(') {
		return false
	}
	for depth := 1; depth > 0; {
		switch _, token := r.next(); token {
		case "":
			return false
		case "(":
			depth++
		case ")":
			depth--
		}
	}
	return true
}

// rows reads as many rows as are all literals.
func (r *literalReader) rows() run {
	r.peek()
	found := run{start: r.at, end: r.at, kind: ofRows}
	for width, more := 0, true; more && r.punctuation('('); more = r.punctuation(',') {
		items := r.list(')', width).nodes
		if len(items) == 0 || !r.punctuation(')') {
			break
		}
		width, found.end, found.nodes = len(items), r.at, append(found.nodes, r.listNode(items))
	}
	r.at = found.end
	return found
}

// list reads as many items as are literals, and stops before the comma or bracket after the last.
func (r *literalReader) list(closer byte, expected int) run {
	r.peek()
	found := run{start: r.at, end: r.at, kind: ofItems, nodes: make([]*pg.Node, 0, expected)}
	for more := true; more; more = r.punctuation(',') {
		item := r.item()
		if next := r.peek(); item == nil || next != ',' && next != closer {
			break
		}
		found.end, found.nodes = r.at, append(found.nodes, item)
	}
	r.at = found.end
	return found
}
