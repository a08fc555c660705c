package text

import (
	"strings"
	"unicode"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/types"
)

// The C.UTF-8 locale maps one character to one, without regard to its neighbours.
var letterCase = []functions.Builtin{
	mapping("lower", strings.ToLower),
	mapping("casefold", strings.ToLower),
	mapping("upper", strings.ToUpper),
	mapping("initcap", initcap),
}

// mapping returns a function whose result is at most a few times as long as its argument.
func mapping(name string, f func(string) string) functions.Builtin {
	return functions.Strict1(name, types.Text, types.Text, func(s string) (string, error) {
		s = f(s)
		return s, types.CheckSize(len(s))
	})
}

func initcap(s string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		if inWord {
			r = unicode.ToLower(r)
		} else {
			r = unicode.ToUpper(r)
		}
		inWord = ctype.IsAlnum(r)
		return r
	}, s)
}
