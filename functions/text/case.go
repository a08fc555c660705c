package text

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/types"
)

var letterCase = []functions.Builtin{
	casing("lower", ctype.AppendLower),
	casing("casefold", ctype.AppendLower),
	casing("upper", ctype.AppendUpper),
	casing("initcap", ctype.AppendCapitalized),
}

// casing returns a function that allocates only for a text that it changes.
func casing(name string, appendCased func(dst []byte, s string) []byte) functions.Builtin {
	return functions.Stateful(name, functions.Args(types.Text), types.Text, func(*functions.Site) func(functions.Row) (string, error) {
		var buffer []byte
		return func(r functions.Row) (string, error) {
			s := functions.Arg[string](r, 0)
			if buffer = appendCased(buffer[:0], s); string(buffer) == s {
				return s, nil
			}
			return string(buffer), types.CheckSize(len(buffer))
		}
	})
}
