package sql_test

import (
	"regexp"
	"slices"
	"strings"
)

const (
	separator = "----"
	endOfData = `\.`
)

var (
	directiveLine = regexp.MustCompile(`^((query|ordered|verbose|binary|reference|pgflat)\b *)+$`)
	copyIn        = regexp.MustCompile(`(?is)^COPY\b.*\bFROM STDIN\b`)
	innermostPart = regexp.MustCompile(`'[^']*'|\([^()']*\)`)
	keepsOrder    = regexp.MustCompile(`(?i)^(FETCH|EXPLAIN|COPY)\b|\bORDER\s+BY\b`)
)

// testCase is a statement with its answer, or only a comment.
type testCase struct {
	line       int
	comments   []string
	directives []string
	sql        string
	data       []string // of COPY FROM STDIN
	answer     []string
}

func (tc *testCase) is(directive string) bool { return slices.Contains(tc.directives, directive) }

func (tc *testCase) accepts(got []string) bool {
	outer := tc.sql
	for innermostPart.MatchString(outer) {
		outer = innermostPart.ReplaceAllString(outer, " ")
	}
	if tc.is("ordered") || keepsOrder.MatchString(outer) {
		return slices.Equal(tc.answer, got)
	}
	return slices.Equal(slices.Sorted(slices.Values(tc.answer)), slices.Sorted(slices.Values(got)))
}

type lineReader struct {
	lines []string
	next  int
}

// while consumes lines as long as they satisfy keep.
func (r *lineReader) while(keep func(line string) bool) []string {
	start := r.next
	for r.next < len(r.lines) && keep(r.lines[r.next]) {
		r.next++
	}
	return r.lines[start:r.next]
}

func isBlank(line string) bool { return line == "" }

func parseFile(text string) (cases []*testCase) {
	r := &lineReader{lines: strings.Split(text, "\n")}
	for r.while(isBlank); r.next < len(r.lines); r.while(isBlank) {
		cases = append(cases, parseCase(r))
	}
	return cases
}

func parseCase(r *lineReader) *testCase {
	tc := &testCase{comments: r.while(func(line string) bool { return strings.HasPrefix(line, "#") })}
	tc.directives = strings.Fields(strings.Join(r.while(directiveLine.MatchString), " "))
	tc.line = r.next + 1
	r.while(func(line string) bool {
		isEnded := strings.HasSuffix(tc.sql, ";") && strings.Count(tc.sql, "$$")%2 == 0
		if line == "" || line == separator || isEnded || copyIn.MatchString(tc.sql) {
			return false
		}
		tc.sql = strings.TrimPrefix(tc.sql+"\n"+line, "\n")
		return true
	})
	if copyIn.MatchString(tc.sql) {
		tc.data = r.while(func(line string) bool { return line != endOfData && line != separator })
		r.while(func(line string) bool { return line == endOfData })
	}
	if len(r.while(func(line string) bool { return line == separator })) > 0 {
		tc.answer = r.while(func(line string) bool { return line != "" })
	}
	return tc
}

func formatFile(cases []*testCase) string {
	var lines []string
	for _, tc := range cases {
		lines = append(lines, tc.comments...)
		if directives := strings.Join(tc.directives, " "); directives != "" && directives != "query" {
			lines = append(lines, directives)
		}
		if tc.sql != "" {
			lines = append(lines, strings.TrimSuffix(tc.sql, ";"))
			if copyIn.MatchString(tc.sql) {
				lines = append(append(lines, tc.data...), endOfData)
			}
			lines = append(append(lines, separator), tc.answer...)
		}
		lines = append(lines, "")
	}
	return strings.Join(lines, "\n")
}
