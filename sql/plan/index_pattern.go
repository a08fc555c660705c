package plan

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/regex"
	"github.com/pgflat/pgflat/internal/types"
)

// Pattern says that a key starts with what Start makes of Text.
type Pattern struct {
	Text  *expr.Expr
	Start func(pattern string) string
	loose bool // few of the keys with that start may match
}

// patterns has the functions that test text against one.
var patterns = map[string]Pattern{
	"starts_with": {Start: func(start string) string { return start }},
	"textlike":    {Start: likeStart},
	"bpcharlike":  {Start: func(like string) string { return strings.TrimRight(likeStart(like), " ") }, loose: true},
	"texticlike":  {Start: func(like string) string { return caselessStart(likeStart(like)) }, loose: true},
	"textregexeq": {Start: regex.Start, loose: true},
}

func likeStart(like string) string {
	var start strings.Builder
	for {
		end := strings.IndexAny(like, `%_\`)
		if end < 0 {
			end = len(like)
		}
		if start.WriteString(like[:end]); end+1 >= len(like) || like[end] != '\\' {
			return start.String()
		}
		start.WriteByte(like[end+1])
		like = like[end+2:]
	}
}

// caselessStart ends before the first character that may have another case.
func caselessStart(s string) string {
	return s[:strings.IndexFunc(s+"a", func(r rune) bool { return r >= utf8.RuneSelf || unicode.IsLetter(r) })]
}

// pattern returns what c says of the start of a key, or nil.
func (m matcher) pattern(c *expr.Expr, k key) *Pattern {
	if c.Kind != expr.Call || c.Func.OID != 0 {
		return nil
	}
	p, ok := patterns[c.Func.Name]
	if !ok || !k.is(c.Args[0]) || !m.isFixed(c.Args[1]) {
		return nil
	}
	if p.Text = c.Args[1]; isConst(p.Text) && !isNull(p.Text) && p.Start(types.Values[string](p.Text.Value)[0]) == "" {
		return nil
	}
	return &p
}

// literalPattern is a regular expression that one string alone matches, in the form in which psql asks for a name.
var literalPattern = regexp.MustCompile(`^\^\(([\w -]*)\)\$$`)

// soleMatch returns the only value of a key that can meet c, if that tests it with such an expression; or nil.
func soleMatch(c *expr.Expr, k key) *expr.Expr {
	isMatch := c.Kind == expr.Call && c.Func.OID == 0 && (c.Func.Name == "nameregexeq" || c.Func.Name == "textregexeq")
	if !isMatch || !k.is(c.Args[0]) || !isConst(c.Args[1]) || isNull(c.Args[1]) {
		return nil
	}
	found := literalPattern.FindStringSubmatch(types.Values[string](c.Args[1].Value)[0])
	if found == nil {
		return nil
	}
	return expr.NewConst(types.Text.Column(found[1]).As(k.Type.Underlying()))
}
