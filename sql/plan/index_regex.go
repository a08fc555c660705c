package plan

import (
	"regexp"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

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
