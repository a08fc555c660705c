//go:build !cgo

package parse

import (
	wasm "github.com/wasilibs/go-pgquery"
	"github.com/wasilibs/go-pgquery/parser"
)

type parserError = parser.Error

var rawParse, rawScan, rawDeparse = wasm.Parse, wasm.Scan, wasm.Deparse
