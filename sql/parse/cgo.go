//go:build cgo

package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"
)

type parserError = parser.Error

var parseToJSON, rawScan, rawDeparse = pg.ParseToJSON, pg.Scan, pg.Deparse
