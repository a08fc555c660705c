package text

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var concatenation = []functions.Builtin{
	functions.Strict2("textcat", types.Text, types.Text, types.Text, join).Operator("||"),
	functions.Widened("||", types.Text, types.AnyNonArray, types.Text, types.Text),
	functions.Widened("||", types.AnyNonArray, types.Text, types.Text, types.Text),
}

func join(a, b string) (string, error) {
	if err := types.CheckSize(len(a) + len(b)); err != nil {
		return "", err
	}
	return a + b, nil
}
