package script

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/sql/parse"
)

// A statement is SQL up to a semicolon, a backslash or the end of the script.
type statement struct {
	// sql has the values of variables in place of their names.
	sql  string
	line int
	// beforeCommand says that a backslash ended it, which is still to be read.
	beforeCommand bool
	// copiesIn says that the lines after it are data.
	copiesIn bool
}

// next returns the next statement. At the end it has no SQL and no command after it.
func (s *source) next(v variables) (statement, error) {
	for {
		st, start, end, complete := scan(s.window, v)
		if complete || !s.widen() {
			if err := s.failure(); err != nil {
				return statement{line: s.line}, err
			}
			s.take(start)
			st.line = s.line
			s.take(end - start)
			return st, nil
		}
	}
}

// scan finds the first statement in text. It is incomplete if more text could continue it.
func scan(text string, v variables) (st statement, start, end int, complete bool) {
	var (
		sql strings.Builder
		n   nesting
	)
	start = -1
	copied := 0 // text before this offset is in sql, or is of no use
	for at, token := range parse.Lexemes(text) {
		if start < 0 {
			start, copied = at, at
		}
		if at < copied {
			continue
		}
		if st.beforeCommand = token == `\`; st.beforeCommand {
			end, complete = at, true
			break
		}
		if end, complete = at+len(token), n.endsAt(token); complete {
			break
		}
		if strings.HasSuffix(token, ":") && !strings.HasSuffix(token, "::") {
			if value, length := v.expand(text[end-1:]); length > 0 {
				sql.WriteString(text[copied:end-1] + value)
				copied = end - 1 + length
			}
		}
	}
	if !complete {
		end = len(text)
	}
	if start < 0 {
		if start = 0; !endsInComment(text) { // which may hide statements, so the server gets to refuse it
			return st, end, end, false
		}
	}
	sql.WriteString(text[copied:end])
	st.sql, st.copiesIn = sql.String(), n.copiesIn
	return st, start, end, complete
}

// endsInComment reports whether a text of spaces and comments leaves the last one open.
func endsInComment(text string) bool {
	for range parse.Lexemes(text + "\n;") {
		return false
	}
	return true
}

// nesting follows the tokens of a statement to tell which semicolon ends it.
type nesting struct {
	first, previous string
	brackets        int
	// blocks counts the open BEGIN ATOMIC, and each CASE in them.
	blocks   int
	copiesIn bool
}

func (n *nesting) endsAt(token string) bool {
	is := strings.EqualFold
	if n.first == "" {
		n.first = token
	}
	switch {
	case token == "(":
		n.brackets++
	case token == ")":
		n.brackets = max(0, n.brackets-1)
	case n.brackets > 0, n.previous == ".":
	case is(token, "atomic") && is(n.previous, "begin") && is(n.first, "create"), n.blocks > 0 && is(token, "case"):
		n.blocks++
	case n.blocks > 0 && is(token, "end"):
		n.blocks--
	case is(token, "stdin") && is(n.previous, "from") && is(n.first, "copy"):
		n.copiesIn = true
	}
	n.previous = token
	return token == ";" && n.brackets == 0 && n.blocks == 0
}

// variables are psql's, which \set assigns.
type variables map[string]string

const variableName = `[\w[:^ascii:]]+`

var reference = regexp.MustCompile(`^:(?:` + variableName + `|'` + variableName + `'|"` + variableName + `"|\{\?` + variableName + `\})`)

// expand returns what the :name, :'name', :"name" or :{?name} at the start of text stands for, and its length.
// That is 0 if there is no such variable.
func (v variables) expand(text string) (value string, length int) {
	match := reference.FindString(text)
	value, isSet := v[strings.Trim(match, `:'"{?}`)]
	switch {
	case strings.HasPrefix(match, ":{"):
		value = strings.ToUpper(strconv.FormatBool(isSet))
	case match == "" || !isSet:
		return "", 0
	case match[1] == '\'':
		value = quoteLiteral(value)
	case match[1] == '"':
		value = pgx.Identifier{value}.Sanitize()
	}
	return value, len(match)
}

func quoteLiteral(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
