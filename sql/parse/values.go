package parse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A bulk INSERT or a long IN list is mostly literals, and sending them through C costs more than all
// the rest of the statement. So they are read here. The grammar sees a zero in their place, and they
// replace it in its tree, which comes out the same.

// minBulkBytes is the shortest text in which looking for such literals pays.
const minBulkBytes = 256

// literalRun is neighbouring rows of a VALUES, or items of an IN list or ARRAY, that are all literals.
type literalRun struct {
	start, end  int
	placeholder string
	nodes       []*pg.Node
}

// parseInBulk is rawParse for a text with runs of literals. It returns nil for any other, and on error.
func parseInBulk(text string) *pg.ParseResult {
	if len(text) < minBulkBytes {
		return nil
	}
	runs := findRuns(text)
	if len(runs) == 0 {
		return nil
	}
	shortened, hidden := hide(text, runs)
	tree, err := rawParse(shortened)
	if err != nil {
		return nil
	}
	if hidden.restore(tree.ProtoReflect()); len(hidden.runs) > 0 {
		return nil
	}
	for _, raw := range tree.Stmts {
		start := hidden.original(raw.StmtLocation)
		if raw.StmtLen > 0 {
			raw.StmtLen = hidden.original(raw.StmtLocation+raw.StmtLen) - start
		}
		raw.StmtLocation = start
	}
	return tree
}

// hiddenRuns is what has been taken out of a text.
type hiddenRuns struct {
	runs map[int32]literalRun // those that the tree still lacks, by the original location of their zero
	// ends has where each placeholder ends in the shortened text, and cut how much is missing before there.
	ends, cut []int32
}

func hide(text string, runs []literalRun) (shortened string, h hiddenRuns) {
	var kept strings.Builder
	h.runs = make(map[int32]literalRun, len(runs))
	from := 0
	for _, run := range runs {
		kept.WriteString(text[from:run.start])
		kept.WriteString(run.placeholder)
		from, h.runs[int32(run.start+strings.IndexByte(run.placeholder, '0'))] = run.end, run
		h.ends, h.cut = append(h.ends, int32(kept.Len())), append(h.cut, int32(from-kept.Len()))
	}
	return kept.String() + text[from:], h
}

// original returns the location in the whole text for one in the shortened text.
func (h hiddenRuns) original(location int32) int32 {
	if before, _ := slices.BinarySearch(h.ends, location+1); before > 0 {
		return location + h.cut[before-1]
	}
	return location
}

func (h hiddenRuns) restore(message protoreflect.Message) {
	eachChild(message, h.restore)
	for field, value := range message.Range {
		if name := field.Name(); strings.HasSuffix(string(name), "location") && name != "stmt_location" && field.Kind() == protoreflect.Int32Kind {
			message.Set(field, protoreflect.ValueOfInt32(h.original(int32(value.Int()))))
		}
	}
	switch n := message.Interface().(type) {
	case *pg.SelectStmt:
		for i, row := range slices.Backward(n.ValuesLists) {
			if items := row.GetList().GetItems(); len(items) == 1 {
				n.ValuesLists = h.replace(n.ValuesLists, i, items[0], "(0)")
			}
		}
	case *pg.A_ArrayExpr:
		if len(n.Elements) > 0 {
			n.Elements = h.replace(n.Elements, 0, n.Elements[0], "0")
		}
	case *pg.A_Expr:
		if list := n.Rexpr.GetList(); n.Kind == pg.A_Expr_Kind_AEXPR_IN && list != nil {
			list.Items = h.replace(list.Items, 0, list.Items[0], "0")
		}
	}
}

// replace puts a run in place of nodes[i], if zero is that of such a placeholder.
func (h hiddenRuns) replace(nodes []*pg.Node, i int, zero *pg.Node, placeholder string) []*pg.Node {
	at := zero.GetAConst().GetLocation()
	if run := h.runs[at]; run.placeholder == placeholder {
		delete(h.runs, at)
		return slices.Replace(nodes, i, i+1, run.nodes...)
	}
	return nodes
}

// findRuns returns none unless they save more than it costs to walk the rest of the tree.
func findRuns(text string) (runs []literalRun) {
	const bytesPerToken = 2
	r, saving := literalReader{lexer: lexer{text: text}}, 0
	for kind, token := r.next(); kind != endToken; kind, token = r.next() {
		var run literalRun
		switch {
		case kind != wordToken:
		case strings.EqualFold(token, "values"):
			if run = r.rows(); len(run.nodes) == 0 && r.skipRow() && r.punctuation(',') {
				run = r.rows()
			}
		case strings.EqualFold(token, "in") && r.punctuation('('):
			run = r.list(')', 0)
		case strings.EqualFold(token, "array") && r.punctuation('['):
			run = r.list(']', 0)
		}
		if saving += run.end - run.start - bytesPerToken; len(run.nodes) > 0 {
			runs = append(runs, run)
		}
	}
	if saving <= 0 {
		return nil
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
func (r *literalReader) rows() literalRun {
	r.peek()
	run := literalRun{start: r.at, end: r.at, placeholder: "(0)"}
	for width, more := 0, true; more && r.punctuation('('); more = r.punctuation(',') {
		items := r.list(')', width).nodes
		if len(items) == 0 || !r.punctuation(')') {
			break
		}
		width, run.end, run.nodes = len(items), r.at, append(run.nodes, pg.MakeListNode(items))
	}
	r.at = run.end
	return run
}

// list reads as many items as are literals, and stops before the comma or bracket after the last.
func (r *literalReader) list(closer byte, expected int) literalRun {
	r.peek()
	run := literalRun{start: r.at, end: r.at, placeholder: "0", nodes: make([]*pg.Node, 0, expected)}
	for more := true; more; more = r.punctuation(',') {
		item := r.item()
		if next := r.peek(); item == nil || next != ',' && next != closer {
			break
		}
		run.end, run.nodes = r.at, append(run.nodes, item)
	}
	r.at = run.end
	return run
}
