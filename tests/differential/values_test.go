package differential_test

import (
	"regexp"
	"strings"
)

// incomparable matches the functions on which two right servers need not agree.
var incomparable = regexp.MustCompile(`^(` + strings.Join([]string{
	`pg_|pgflat_|acl|has_|current_|to_reg|format_type$|age$|(obj|col|shobj)_description$`, // about the server or its clock
	`cosine$|oid$|sqljson_|jsonb_subscript|jsonb?_build_.*_(strict|unique)$`,              // with overloads that only pgflat has
	`l?gamma$|d?cbrt$|erfc$|.*_cmp$`,                                                      // with digits that are up to the C library
}, "|") + `)`)

var (
	texts = []string{
		"", " ", "a", "b", "abc", "ABC", " a b  c ", "é", "Straße ǆ", "日本語", "a,b,,c", "%", "_b%", `\`, "'", `"`, "0", "1", "-1", "1.5",
		"(a)(b)?", "^.", "[a-c]+", `\1`, "g", "i", "%s %I", "hex", "base64", "escape", "UTF8", "NFC", "t", "{a,b}", `{"a": 1}`,
		"year", "month", "week", "day", "hour", "second", "epoch", "UTC", "Asia/Kolkata", "2024-02-29", "12:30", "YYYY-MM-DD", "HH24:MI:SS", "FM990.00", "S9,999",
		"The fat cats ate fat rats", "fat & !rat", `"fat cat" or -rats`, "see http://example.com/a?b=1, e-mail me@example.com",
	}
	documents = []string{
		"null", "true", "0", "1.50", "-1e3", `""`, `"a"`, `"2024-02-29"`, "[]", "{}", "[1, 2, 2]", `["a", null, ["b"]]`,
		`{"a": 1}`, `{"b": null, "a": {"b": [1, {"a": "fat cats"}]}}`, `[{"a": 1}, {"a": 2.5}]`,
	}
	floats  = strings.Fields("0 -0 1 -1 0.5 -0.5 1.5 2.5 2 10 90 0.1 1e-30 1e30 32767.5 2147483648 NaN Infinity -Infinity")
	bits    = []string{"", "0", "1", "101", "110", "11111111", "100000001"}
	moments = []string{
		"2000-01-01", "2024-02-29 12:30:45.678", "2024-03-10 02:30", "2024-11-03 01:30", "1999-12-31 23:59:59.999999", "1970-01-01",
		"0001-01-01", "0044-03-15 BC", "4713-01-01 BC", "294276-12-30", "infinity", "-infinity",
	}
)

// edgeValues holds valid texts for each type, by its name. A function is called only if every one of
// its arguments has some.
var edgeValues = map[string][]string{
	"bool":    {"t", "f"},
	"int2":    strings.Fields("0 1 -1 2 3 -7 16 32767 -32768"),
	"int4":    strings.Fields("0 0 1 1 -1 2 2 3 -2 5 12 31 32 100 2024 2147483647 -2147483648"),
	"int8":    strings.Fields("0 1 -1 2 3 -7 64 2147483648 9223372036854775807 -9223372036854775808"),
	"oid":     strings.Fields("0 1 4294967295"),
	"float4":  append(strings.Fields("3.4e38 1e-45"), floats...),
	"float8":  append(strings.Fields("1.7e308 5e-324 9223372036854775808"), floats...),
	"numeric": append(strings.Fields("0.000 1.00 123.456 -9999.9999 9223372036854775807.5"), floats...),

	"text": texts, "varchar": texts, "bpchar": texts, "name": texts,
	"char":  {"", "a", "A", "b", "D", "1"},
	"bytea": {"", "a", "abc", `\x00`, `\xff00`, `\xc3a9`, `\x0102030405060708`},
	"bit":   bits, "varbit": bits,
	"uuid": {"00000000-0000-0000-0000-000000000000", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "019535d9-3df7-79fb-b466-fa907fa17f9e"},
	"inet": strings.Fields("0.0.0.0 10.1.2.3 10.1.2.3/8 255.255.255.255 ::1 2001:db8::1/32 ::ffff:1.2.3.4"),
	"cidr": strings.Fields("0.0.0.0/0 10.0.0.0/8 10.1.2.3/32 2001:db8::/32"),

	"date": moments, "timestamp": moments, "timestamptz": moments,
	"time":   strings.Fields("00:00 12:30:45.678 23:59:59.999999 24:00"),
	"timetz": strings.Fields("00:00+00 12:30:45.678-05 13:00+05:30 24:00-15:59"),
	"interval": {
		"0", "1 microsecond", "15 minutes", "-1 hour", "25 hours", "1 day", "30 days", "1 mon", "-1 year 2 days 00:00:03.5",
		"178000000 years", "2147483647 days", "infinity", "-infinity",
	},

	"json": documents, "jsonb": documents,
	"jsonpath": {"$", "$.a", "strict $.a", "$[*]", "$[last]", "$.**", "$[*] ? (@ > 1)", "$.a == 1", "$.size()", "$ + 1", "$.keyvalue().key", "$a"},

	"vector":    {"[0,0]", "[1,2]", "[-3,4]", "[0.5,0.25]", "[1]", "[1,2,2]"},
	"halfvec":   {"[0,0]", "[1,2]", "[-3,4]", "[65504,0.5]", "[1]"},
	"sparsevec": {"{}/2", "{1:1,2:2}/2", "{2:-4}/2", "{1:1}/3"},

	"regconfig": {"simple", "english"},
	"tsvector":  {"", "a", "a b fat", "a:1 b:2", "fat:2,5A cat:3B rat:6C", "a:1,3,16383 b:2A ab:4 c"},
	"tsquery":   {"", "a", "!a", "a & b", "a | fat", "a <-> b", "fat <2> !cat", "a:* & !(b:A | c)", "(fat | a) <-> (cat | b) <-> a", "fat & rat:C"},
}
