package differential_test

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// known is a difference that docs/compatibility.md lists. It excuses the statements that match sql,
// if the answers are as holds says.
type known struct {
	sql   *regexp.Regexp
	holds func(want, got answer) bool
}

const anyOutcome pgerr.Code = "any"

var nestedCalls = regexp.MustCompile(`^SELECT ("\w+")?\((.*(, | [^\w\s"']+ ))?("\w+")?\(`)

var knownDifferences = []known{
	// The last digit of a distance, and of a function of the C library.
	{regexp.MustCompile(`"(vector|halfvec|sparsevec)"`), within(2.0 / (1 << 23))},
	{regexp.MustCompile(`"(a?(sin|cos|tan|cot)[dh]?|atan2d?|exp|erf|pow|power)"\(| \^ `), within(1.0 / (1 << 52))},
	// The spare bits of a NaN, and the OIDs of pgvector's types.
	{regexp.MustCompile(`"(array_send|float8send)"\(.*(NaN|"_?(vector|halfvec|sparsevec)")`), outcomes("", "")},
	// PostgreSQL's integers wrap round, and it puts a zero byte or half a character into a string.
	{regexp.MustCompile(`"right"\(.*'-2147483648'`), outcomes("", anyOutcome)},
	{regexp.MustCompile(`"to_char"\(.*("interval"|"timestamp(tz)?" - ).*'[^']*[iI]`), outcomes("", "")},
	{regexp.MustCompile(`::.*"inet"\)? - .*"inet"`), outcomes("", pgerr.NumericValueOutOfRange)},
	{regexp.MustCompile(`"bpchar"\((''::"char"|"char"\()|^SELECT (''::"char"|"char"\(.*\))::character`), outcomes("", "")},
	// PostgreSQL misreads an array whose elements are padded.
	{regexp.MustCompile(`"width_bucket"\(.*"_timetz"`), outcomes("", "")},
	// A series is computed a batch ahead of its LIMIT.
	{regexp.MustCompile(`^SELECT "generate_series".*'-?infinity'`), outcomes("", pgerr.DatetimeFieldOverflow)},
	// PostgreSQL also sums the squares.
	{regexp.MustCompile(`^SELECT "avg".*e\+?\d{3}'`), outcomes(pgerr.NumericValueOutOfRange, "")},
	// PostgreSQL compares values that it cannot convert, and misses an operator only when it needs it.
	{regexp.MustCompile(`'(294276|5874897)-.*"date".* (=|<>|[<>]=?) | (=|<>|[<>]=?) .*'(294276|5874897)-.*"date"`), outcomes("", pgerr.DatetimeFieldOverflow)},
	{regexp.MustCompile(`"_?json(path)?"`), lacksOperator},
	// Which of two faults is reported, and whether a call with a NULL argument computes the others.
	{regexp.MustCompile(`"(halfvec_avg|make_interval)"\(|"host"\(.*\)::time`), bothFail},
	{nestedCalls, bothFail},
	{regexp.MustCompile(`^SELECT "jsonb?_extract_path(_text)?"\("\w+"\(.*NULL::`), func(want, _ answer) bool { return want.err != nil }},
	{regexp.MustCompile(`"(regclass|regconfig|regdictionary|ts_parse|ts_token_type)"\(`), outcomes(pgerr.InvalidSchemaName, anyOutcome)},
}

func isKnown(sql string, want, got answer) bool {
	return slices.ContainsFunc(knownDifferences, func(k known) bool { return k.sql.MatchString(sql) && k.holds(want, got) })
}

// outcomes holds for the given SQLSTATEs, of which "" is success.
func outcomes(wanted, gotten pgerr.Code) func(want, got answer) bool {
	return func(want, got answer) bool {
		return want.code == wanted && (gotten == anyOutcome || got.code == gotten)
	}
}

func bothFail(want, got answer) bool { return want.err != nil && got.err != nil && !got.broke() }

func lacksOperator(_, got answer) bool {
	return got.err != nil && strings.Contains(got.err.Error(), "could not identify")
}

// within holds for two single numbers whose relative difference is at most tolerance.
func within(tolerance float64) func(want, got answer) bool {
	number := func(a answer) float64 {
		if len(a.lines) == 3 {
			if x, err := strconv.ParseFloat(strings.Trim(a.lines[1], `" `), 64); err == nil {
				return x
			}
		}
		return math.NaN()
	}
	return func(want, got answer) bool {
		return math.Abs(number(want)-number(got)) <= tolerance*math.Abs(number(want)) && want.lines[0] == got.lines[0]
	}
}
