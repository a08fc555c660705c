//go:build !cgo

package parse

import (
	wasm "github.com/wasilibs/go-pgquery"
	"github.com/wasilibs/go-pgquery/parser"
)

type parserError = parser.Error

var parseToJSON, rawScan, rawDeparse = wasm.ParseToJSON, wasm.Scan, wasm.Deparse
