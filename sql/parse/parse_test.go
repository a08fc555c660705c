package parse

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
)

func TestStatementsKeepTheirText(t *testing.T) {
	statements, err := SQL("select 'é';;select 2")
	require.NoError(t, err)
	require.Len(t, statements, 2)
	require.Equal(t, "select 'é'", statements[0].Text)
	require.Equal(t, "select 2", statements[1].Text)
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		text     string
		code     pgerr.Code
		position int
	}{
		{"select 'éé' from from", pgerr.SyntaxError, 20},
		{"select 1 +", pgerr.SyntaxError, 11},
		{"select 1::float(99)", pgerr.InvalidParameterValue, 17},
		{"select count(*) over (rows unbounded following)", pgerr.WindowingError, 28},
		{`select e'\xff'`, pgerr.CharacterNotInRepertoire, 0},
		{"select '\xff'", pgerr.CharacterNotInRepertoire, 0},
	} {
		_, err := SQL(c.text)
		require.Equal(t, c.code, pgerr.From(err).Code, c.text)
		require.Equal(t, c.position, pgerr.From(err).Position, c.text)
	}
}

var deepPatterns = []string{
	"+1", "::int", " union all select 1, 1", " is null", " between 1 and 2 isnull", " + t.and", ",1. union select 1",
	" as case union select 1 as end union select 1", ` + e'\'' `, " + e''\n'\\''", " + $a$ ' $a$", " +/* ' /* */ ' */1",
	" + case when a and b then 1 end", ` collate "C"`, " at time zone 'UTC'", " operator(+) 1", " + $1.or", " +--'\n1",
}

func TestDeepTreesAreRefused(t *testing.T) {
	texts := []string{"select " + strings.Repeat("(", 5000), "select " + strings.Repeat("not ", 5000) + "true",
		"select 1 from a" + strings.Repeat(" join b on x and y", 5000)}
	for _, pattern := range deepPatterns {
		texts = append(texts, "select 1"+strings.Repeat(pattern, 5000))
	}
	for _, text := range texts {
		_, err := SQL(text)
		require.Equal(t, pgerr.StatementTooComplex, pgerr.From(err).Code, text[:60])
	}
}

func TestFlatListsPass(t *testing.T) {
	for _, parts := range [][3]string{
		{"select 1 in (0", ", -1", ")"},
		{"values (0, '')", ", (1 + 1, '(((')", ""},
		{"select true", " and a = 1 or b between 1 and 2", ""},
		{"select case", " when a = 1 then b + 1", " end"},
		{"select 1", "; select 1 union select 2", ""},
	} {
		_, err := SQL(parts[0] + strings.Repeat(parts[1], 2000) + parts[2])
		require.NoError(t, err, parts[1])
	}
}

func TestTooManyTokens(t *testing.T) {
	require.False(t, isAdmitted("select 1"+strings.Repeat(",1", limit.Tokens.Get())))
}

// FuzzSQL repeats a fragment, and checks that the guard's measure keeps up with the real tree.
func isAdmitted(text string) bool {
	_, err := checkSize(text)
	return err == nil
}

func FuzzSQL(f *testing.F) {
	for _, pattern := range deepPatterns {
		f.Add("select 1", pattern, "")
	}
	f.Add("select ", "(select ", ")")
	f.Add("create table t (a int constraint c generated always as ", "(", ") virtual")
	f.Fuzz(func(t *testing.T, head, opening, closing string) {
		text := head + strings.Repeat(opening, 100) + " " + strings.Repeat(closing, 100)
		statements, err := SQL(text)
		if err != nil {
			require.NotEqual(t, pgerr.InternalError, pgerr.From(err).Code)
			require.LessOrEqual(t, pgerr.From(err).Position, len(text)+1)
		}
		measured, _ := measure(text, limit.SQLDepth.Get())
		for _, statement := range statements {
			require.LessOrEqual(t, treeDepth(statement.Node.ProtoReflect()), 20*(measured+1))
		}
	})
}

func treeDepth(message protoreflect.Message) (depth int) {
	eachChild(message, func(child protoreflect.Message) { depth = max(depth, treeDepth(child)) })
	return depth + 1
}
