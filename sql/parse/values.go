package parse

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/ctype"
)

// A bulk INSERT is mostly rows of literals, and sending them through C and protobuf costs more than
// all the rest of the statement. So they are read here, hidden from the grammar, and put back into
// its tree, which comes out the same.

// minBulkBytes is the shortest text in which looking for such rows pays.
const minBulkBytes = 256

var nothingMore = regexp.MustCompile(`^\s*;?\s*$`)

// literalRows is a run of rows that follows the first row of an INSERT's VALUES.
type literalRows struct {
	start, end int // from the comma before the run to its last bracket
	rows       []*pg.Node
}

// parseInBulk is rawParse for a text with literal rows. It returns nil for any other, and on error.
func parseInBulk(text string) *pg.ParseResult {
	if len(text) < minBulkBytes {
		return nil
	}
	runs := findLiteralRows(text)
	if len(runs) == 0 {
		return nil
	}
	shortened, cut := hide(text, runs)
	tree, err := rawParse(shortened)
	if err != nil {
		return nil
	}
	for _, raw := range tree.Stmts {
		if len(runs) == 0 || raw.StmtLen > 0 && int(raw.StmtLocation+raw.StmtLen) < runs[0].start {
			continue
		}
		values := raw.Stmt.GetInsertStmt().GetSelectStmt().GetSelectStmt()
		if len(values.GetValuesLists()) == 0 {
			return nil
		}
		values.ValuesLists = slices.Insert(values.ValuesLists, 1, runs[0].rows...)
		if runs = runs[1:]; len(runs) == 0 && raw.StmtLen > 0 {
			raw.StmtLen += int32(cut)
		}
	}
	if len(runs) > 0 {
		return nil
	}
	return tree
}

// hide blanks the runs, so that no location moves. If no location follows the last, it cuts that out.
func hide(text string, runs []literalRows) (shortened string, cut int) {
	var kept strings.Builder
	from := 0
	for i, run := range runs {
		kept.WriteString(text[from:run.start])
		if from = run.end; i == len(runs)-1 && nothingMore.MatchString(text[from:]) {
			cut = run.end - run.start
		} else {
			kept.WriteString(strings.Repeat(" ", run.end-run.start))
		}
	}
	return kept.String() + text[from:], cut
}

// findLiteralRows looks at each statement of the text, as long as they start with INSERT.
func findLiteralRows(text string) (runs []literalRows) {
	r := rowReader{lexer: lexer{text: text}}
	for {
		if _, first := r.next(); !strings.EqualFold(first, "insert") {
			return runs
		}
		if r.skipTo("values") && r.peek() == '(' && r.skipTo(")") {
			if run := r.run(); len(run.rows) > 0 {
				runs = append(runs, run)
			}
		}
		r.skipTo(";")
		r.accept(";")
	}
}

// rowReader reads the forms of literal that drivers write, and gives up on all others.
type rowReader struct {
	lexer
	types map[string]*pg.TypeName
}

func (r *rowReader) peek() byte {
	if r.skipWhile(ctype.IsASCIISpace); r.at < len(r.text) {
		return r.text[r.at]
	}
	return 0
}

// skipTo passes a token that leaves no bracket open, but never the end of the statement.
func (r *rowReader) skipTo(wanted string) bool {
	for depth := 0; ; {
		kind, token := r.next()
		switch {
		case kind == endToken || token == ";":
			r.at -= len(token)
			return false
		case token == "(":
			depth++
		case token == ")":
			depth--
		}
		if depth == 0 && strings.EqualFold(token, wanted) {
			return true
		}
	}
}

func (r *rowReader) punctuation(mark byte) bool {
	found := r.peek() == mark
	if found {
		r.at++
	}
	return found
}

func (r *rowReader) run() literalRows {
	run := literalRows{start: r.at, end: r.at}
	for width := 0; r.punctuation(',') && r.punctuation('('); {
		items := r.items(width)
		if items == nil {
			break
		}
		width, run.end, run.rows = len(items), r.at, append(run.rows, pg.MakeListNode(items))
	}
	r.at = run.end
	return run
}

// items reads the rest of a row, or returns nil.
func (r *rowReader) items(expected int) []*pg.Node {
	for items := make([]*pg.Node, 0, expected); ; {
		item := r.literal()
		if item != nil && r.peek() == ':' {
			item = r.cast(item)
		}
		if items = append(items, item); item != nil && r.punctuation(')') {
			return items
		}
		if item == nil || !r.punctuation(',') {
			return nil
		}
	}
}

// constant holds the nodes of one literal, so that they take one allocation.
type constant[Choice, Value any] struct {
	node    pg.Node
	wrapper pg.Node_AConst
	aConst  pg.A_Const
	choice  Choice
	value   Value
}

func (c *constant[_, _]) at(location int) *pg.Node {
	c.node.Node, c.wrapper.AConst, c.aConst.Location = &c.wrapper, &c.aConst, int32(location)
	return &c.node
}

func (r *rowReader) literal() *pg.Node {
	first := r.peek()
	start := r.at
	switch {
	case first == '\'':
		return r.quoted()
	case first == '-' || ctype.IsDigit(first):
		return r.number()
	}
	c := new(constant[pg.A_Const_Boolval, pg.Boolean])
	switch word := r.word(); {
	case strings.EqualFold(word, "null"):
		c.aConst.Isnull = true
	case strings.EqualFold(word, "true"), strings.EqualFold(word, "false"):
		c.aConst.Val, c.choice.Boolval, c.value.Boolval = &c.choice, &c.value, len(word) == len("true")
	case strings.EqualFold(word, "default"):
		return &pg.Node{Node: &pg.Node_SetToDefault{SetToDefault: &pg.SetToDefault{Location: int32(start)}}}
	default:
		return nil
	}
	return c.at(start)
}

// word reads ASCII only, in which case folds as it does for keywords.
func (r *rowReader) word() string {
	start := r.at
	r.skipWhile(func(c byte) bool { return c < 0x80 && isLetter(c) || ctype.IsDigit(c) })
	return r.text[start:r.at]
}

func (r *rowReader) quoted() *pg.Node {
	start := r.at
	for r.accept("'") {
		r.skipPast("'")
	}
	if r.at == len(r.text) {
		return nil
	}
	c := new(constant[pg.A_Const_Sval, pg.String])
	c.aConst.Val, c.choice.Sval = &c.choice, &c.value
	c.value.Sval = strings.ReplaceAll(r.text[start+1:r.at-1], "''", "'")
	return c.at(start)
}

func (r *rowReader) number() *pg.Node {
	start := r.at
	negative := r.accept("-")
	digits := r.at
	if r.skipWhile(ctype.IsDigit); r.at == digits {
		return nil
	}
	whole := !r.accept(".")
	if r.skipWhile(ctype.IsDigit); negative && strings.HasPrefix(strings.TrimLeft(r.text[r.at:], " \t\n\r\f\v"), ":") {
		return nil // the cast would bind tighter than the sign
	}
	if whole {
		if n, err := strconv.ParseInt(r.text[digits:r.at], 10, 32); err == nil {
			c := new(constant[pg.A_Const_Ival, pg.Integer])
			if c.aConst.Val, c.choice.Ival, c.value.Ival = &c.choice, &c.value, int32(n); negative {
				c.value.Ival = -c.value.Ival
			}
			return c.at(start)
		}
	}
	c := new(constant[pg.A_Const_Fval, pg.Float])
	c.aConst.Val, c.choice.Fval, c.value.Fval = &c.choice, &c.value, r.text[start:r.at]
	return c.at(start)
}

// cast reads a cast to a type whose name is one word.
func (r *rowReader) cast(arg *pg.Node) *pg.Node {
	const maxTypes = 64 // each costs a call of the grammar
	start := r.at
	if !r.accept("::") {
		return nil
	}
	word := r.word()
	name, known := r.types[word]
	if !known && len(r.types) < maxTypes {
		if name, _ = TypeName(word); r.types == nil {
			r.types = map[string]*pg.TypeName{}
		}
		r.types[word] = name
	}
	if name == nil || len(name.Typmods) > 0 {
		return nil
	}
	placed := &pg.TypeName{Names: name.Names, Typemod: name.Typemod, Location: int32(start + len("::"))}
	return &pg.Node{Node: &pg.Node_TypeCast{TypeCast: &pg.TypeCast{Arg: arg, TypeName: placed, Location: int32(start)}}}
}
