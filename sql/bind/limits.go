package bind

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/parse"
)

// Limits on one statement. The first three are PostgreSQL's.
const (
	maxColumns      = 1664
	maxGroupingSets = 4096
	maxParameters   = math.MaxUint16
	// maxRepeatedNodes bounds what (expression).* copies, which nesting would multiply.
	maxRepeatedNodes = 1 << 20
)

// unsupportedNode refuses syntax by its name in SQL or, failing that, in the grammar.
func unsupportedNode(node *pg.Node) *pgerr.Error {
	kind := strings.TrimPrefix(fmt.Sprintf("%T", node.Node), "*pg_query.Node_")
	return pgerr.Unsupported(cmp.Or(featureNames[kind], kind)).At(parse.Location(node))
}

var featureNames = map[string]string{
	"CurrentOfExpr": "WHERE CURRENT OF",
	"XmlExpr":       "XML", "XmlSerialize": "XMLSERIALIZE", "RangeTableFunc": "XMLTABLE",
}

func checkWidth(what string, entries int, at int32) {
	if entries > maxColumns {
		panic(pgerr.New(pgerr.TooManyColumns, "%s can have at most %d entries", what, maxColumns).At(at))
	}
}
