// Package parse turns SQL text into PostgreSQL's raw parse trees, with PostgreSQL's own grammar.
//
// Invariant: no input reaches the C parser that could overflow its stack, so every tree that this
// package returns is shallow enough to walk by recursion.
package parse

import (
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Statement is one statement of a text. The locations in Node count from the start of that text.
type Statement struct {
	Node  *pg.Node
	Text  string // without its semicolon
	Start int    // of that within the whole
}

// SQL parses any number of statements.
func SQL(text string) ([]Statement, error) {
	if !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0 {
		return nil, types.CheckEncoding([]byte(text))
	}
	bytes, err := checkSize(text)
	if err != nil {
		return nil, err
	}
	giveBack, err := memory.Borrow(bytes)
	if err != nil {
		return nil, err
	}
	defer giveBack()
	tree := parseInBulk(text)
	if tree == nil {
		if tree, err = rawParse(text); err != nil {
			if tree, err = parseVirtual(text, err); err != nil {
				return nil, err
			}
		}
	}
	statements := make([]Statement, len(tree.Stmts))
	for i, raw := range tree.Stmts {
		span := text[raw.StmtLocation:]
		if raw.StmtLen > 0 {
			span = span[:raw.StmtLen]
		}
		statements[i] = Statement{raw.Stmt, span, int(raw.StmtLocation)}
	}
	return statements, nil
}

// codes recovers the SQLSTATE, which the library drops, from the wording of the grammar's errors.
var codes = []struct {
	wording string
	code    pgerr.Code
}{
	{" at or near ", pgerr.SyntaxError},
	{"invalid byte sequence", pgerr.CharacterNotInRepertoire},
	{"invalid Unicode escape value", pgerr.SyntaxError},
	{"invalid Unicode escape", pgerr.InvalidEscapeSequence},
	{"frame ", pgerr.WindowingError},
	{"precision for type float", pgerr.InvalidParameterValue},
	{"column number must be", pgerr.InvalidParameterValue},
	{"unrecognized JSON encoding", pgerr.InvalidParameterValue},
	{"unrecognized partitioning strategy", pgerr.InvalidParameterValue},
	{"role name", pgerr.ReservedName},
	{"for hash partition provided", pgerr.DuplicateObject},
	{"implemented", pgerr.FeatureNotSupported},
	{"supported", pgerr.FeatureNotSupported},
	{"constraints cannot be marked", pgerr.FeatureNotSupported},
	{"cannot include schema elements", pgerr.FeatureNotSupported},
	{"cannot have output arguments", pgerr.FeatureNotSupported},
	{"current database cannot be changed", pgerr.FeatureNotSupported},
}

func classify(err error, text string) error {
	failure, ok := err.(*parserError) //nolint:errorlint // the library does not wrap it
	if !ok {
		return err
	}
	e := pgerr.New(pgerr.SyntaxError, "%s", failure.Message)
	for _, c := range codes {
		if strings.Contains(failure.Message, c.wording) {
			e.Code = c.code
			break
		}
	}
	if failure.Cursorpos > 0 {
		e.Position = 1 + byteOffset(text, failure.Cursorpos-1)
	}
	return e
}

func byteOffset(text string, characters int) int {
	for offset := range text {
		if characters == 0 {
			return offset
		}
		characters--
	}
	return len(text)
}
