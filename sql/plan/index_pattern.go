package plan

import (
	"regexp"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/functions/pattern"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// startOf returns text with which the first operand of c starts if it matches the second, or nil.
func startOf(c *expr.Expr) *expr.Expr {
	if c.Kind != expr.Call || c.Func.OID != 0 {
		return nil
	}
	found := builtin.Functions(pattern.StartOf(c.Func.Name))
	if found == nil {
		return nil
	}
	return expr.NewCall(&found[0].Routine, types.Text.Type, c.Args[1])
}

// start returns text with which c says that a key starts, or nil.
func (m matcher) start(c *expr.Expr, k key) *expr.Expr {
	if len(c.Args) != 2 || !k.is(c.Args[0]) {
		return nil
	}
	start := startOf(c)
	if start == nil || !m.isFixed(start) {
		return nil
	}
	if start = m.fold(start); start.Equal(textConst("")) {
		return nil
	}
	return start
}

// mostlyTestsStart reports whether the keys with the start that c demands can be expected to meet it.
func mostlyTestsStart(c *expr.Expr) bool {
	return c.Func.Name == "starts_with" || c.Func.Name == "textlike"
}

func textConst(s string) *expr.Expr { return expr.NewConst(types.Text.Column(s)) }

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
