package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// maxScannedBytes bounds the memory of the scanner, which takes some 150 bytes for each one.
const maxScannedBytes = 2 << 20

// Token is a token of SQL text.
type Token struct {
	Text  string // as written
	Start int
	// Name is the identifier or keyword that it spells, or "".
	Name     string
	IsString bool
}

// End returns the offset after the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// Is reports whether the token is the given punctuation, or the given keyword without quotes.
func (t Token) Is(text string) bool {
	return len(t.Text) == len(text) && strings.EqualFold(t.Text, text) // the length keeps ſ from folding to s
}

// Tokens splits text as the grammar does, and drops comments.
func Tokens(text string) ([]Token, error) {
	if len(text) > maxScannedBytes {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "a function body can have at most %d bytes", maxScannedBytes)
	}
	scanned, err := rawScan(text)
	if err != nil {
		return nil, classify(err, text)
	}
	var tokens []Token
	for _, raw := range scanned.Tokens {
		t := Token{Text: text[raw.Start:raw.End], Start: int(raw.Start), IsString: raw.Token == pg.Token_SCONST}
		switch {
		case raw.Token == pg.Token_SQL_COMMENT || raw.Token == pg.Token_C_COMMENT:
			continue
		case raw.Token == pg.Token_IDENT && strings.HasPrefix(t.Text, `"`):
			t.Name = types.TruncateName(strings.ReplaceAll(t.Text[1:len(t.Text)-1], `""`, `"`))
		case raw.Token == pg.Token_IDENT || raw.KeywordKind != pg.KeywordKind_NO_KEYWORD:
			t.Name = types.TruncateName(strings.Map(ctype.LowerASCII, t.Text))
		}
		tokens = append(tokens, t)
	}
	return tokens, nil
}

// Text spells statements as SQL.
func Text(statements ...*pg.Node) (string, error) {
	tree, err := rawParse("") // for its version
	if err != nil {
		return "", err
	}
	for _, node := range statements {
		tree.Stmts = append(tree.Stmts, &pg.RawStmt{Stmt: node})
	}
	return rawDeparse(tree)
}
