package pattern

import (
	"unicode/utf8"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/regex"
	"github.com/pgflat/pgflat/internal/types"
)

var similarFunctions = []functions.Builtin{
	rewriting("similar_to_escape", functions.Args(types.Text), similarToRegex),
	rewriting("similar_to_escape", functions.Args(types.Text, types.Text), similarToRegex),
	functions.Stateful("substring", functions.Args(types.Text, types.Text, types.Text), types.Text, newSimilarSubstring),
}

// similarTokens are the characters that a regular expression spells otherwise.
var similarTokens = [utf8.RuneSelf]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}

// similarToRegex translates a pattern of SIMILAR TO. Escaped double quotes enclose its one group,
// and what precedes them matches as little as it can.
func similarToRegex(pattern, escape string) (string, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return "", invalidEscape()
	}
	out, separators := append(make([]byte, 0, len(pattern)+16), "^(?:"...), []string{"){1,1}?(", "){1,1}(?:"}
	var inside brackets
	escaped := false
	escapeRune, escapeBytes := utf8.DecodeRuneInString(escape)
	for _, r := range pattern {
		switch {
		case !escaped && r == escapeRune && escapeBytes > 0:
			escaped = true
			continue
		case escaped && r == '"' && inside.depth == 0:
			if len(separators) == 0 {
				return "", pgerr.New(pgerr.InvalidUseOfEscapeCharacter,
					"SQL regular expression may not contain more than two escape-double-quote separators")
			}
			out, separators = append(out, separators[0]...), separators[1:]
		case escaped || r == '\\':
			out, inside.opening = utf8.AppendRune(append(out, '\\'), r), 0
		case inside.depth == 0 && r < utf8.RuneSelf && similarTokens[r] != "":
			out = append(out, similarTokens[r]...)
		default:
			out = utf8.AppendRune(out, r)
			inside.see(r)
		}
		escaped = false
	}
	return string(append(out, ")$"...)), nil
}

// brackets follows bracket expressions, which nest by way of named classes.
type brackets struct {
	depth int
	// opening is 2 after the first bracket and 1 after its caret: there, a closing bracket is a member.
	opening int
}

func (b *brackets) see(r rune) {
	switch {
	case r == '[' && b.depth == 0:
		b.depth, b.opening = 1, 2
	case r == '[':
		b.depth, b.opening = b.depth+1, 0
	case r == ']' && b.opening == 0:
		b.depth = max(b.depth-1, 0)
	case r == '^':
		b.opening = max(b.opening-1, 0)
	default:
		b.opening = 0
	}
}

func newSimilarSubstring(site *functions.Site) func(functions.Row) (string, error) {
	compile := remembering(func(patternAndEscape [2]string) (*regex.Regexp, error) {
		pattern, err := similarToRegex(patternAndEscape[0], patternAndEscape[1])
		if err != nil {
			return nil, err
		}
		return regex.Compile(pattern, regex.Options{}, site.Interrupted)
	})
	return func(r functions.Row) (string, error) {
		re, err := compile([2]string{functions.Arg[string](r, 1), functions.Arg[string](r, 2)})
		if err != nil {
			return "", err
		}
		return firstGroup(call{Row: r, re: re, text: functions.Arg[string](r, 0)})
	}
}
