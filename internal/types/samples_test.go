package types_test

import "strings"

// samples holds valid texts for each type, by its name. They seed the tests of every law that a type
// must obey, so include edge values and different spellings of equal values.
var samples = map[string][]string{
	"bool": {"t", "f", " YES ", "of"},
	"int2": {"0", "-1", "255", "256", "32767", "-32768"},
	"int4": {"0", "-0", "-1", "0x7fff_ffff", "-2147483648", "1_000"},
	"int8": {"0", "-1", "0b101", "9223372036854775807", "-9223372036854775808"},
	"oid":  {"0", "1", "2147483648", "4294967295", "-1"},

	"float4": {"0", "-0", "1.5", "-1.5", "1e-45", "3.4028235e38", "4.7e9", "NaN", "inf", "-Infinity"},
	"float8": {"0", "-0", "0.1", "-0.1", "5e-324", "1.7976931348623157e308", "1e23", "NaN", "-nan", "inf", "-Infinity"},
	"numeric": {
		"0", "0.000", "1", "1.0", "1." + strings.Repeat("0", 40), "-1", "-1.01", "0.00001", "10", "10000", "9999.9999",
		"9223372036854775807", "9223372036854775808", "-9223372036854775808", "1e30", "1e-30", "-1e30", "0xff",
		"NaN", "Infinity", "-inf",
	},

	"text":      {"", "a", "ab", "b", "NULL", `"\`, " {a,b} ", "é"},
	"varchar":   {"", "a", "a ", "é"},
	"bpchar":    {"", " ", "a", "a  ", "a\t", "ab"},
	"name":      {"", "a", strings.Repeat("é", 40)},
	"refcursor": {"", "a"},
	"char":      {"", "a", `\351`},
	"bytea":     {`\x`, `\x00`, `\x0000`, `\x0001`, `\x01`, `\xff`, `a\000`},
	"bit":       {"", "0", "00", "1", "101010101"},
	"varbit":    {"", "0", "00", "1", "x1f"},
	"uuid":      {"00000000-0000-0000-0000-000000000000", "{A0EEBC999C0B4EF8BB6D6BB9BD380A11}"},
	"inet":      {"10.0.0.1", "10.0.0.1/8", "10.0.0.0/9", "::1", "::ffff:1.2.3.4/120"},
	"cidr":      {"10.0.0.0/8", "10.1/16", "2001:db8::/32"},

	"date":        {"2000-01-01", "1999-12-31", "0044-03-15 BC", "infinity", "-infinity"},
	"time":        {"00:00", "12:30:45.000001", "24:00"},
	"timetz":      {"12:00+00", "13:00+01", "00:00-15:59"},
	"timestamp":   {"2000-01-01", "1999-12-31 23:59:59.999999", "infinity", "-infinity"},
	"timestamptz": {"2000-01-01 00:00+00", "2000-01-01 01:00+01", "1900-06-01 12:00-08", "infinity"},
	"interval":    {"0", "1 mon", "30 days", "720 hours", "-1 year 2 days 00:00:03.5", "infinity", "-infinity"},

	"json":     {"null", ` {"a": 1, "a": [true]} `},
	"jsonb":    {"null", "true", "1", "1.00", `"a"`, "[]", "[1]", "[[]]", "{}", `{"a": 1.0}`, `{"a": 1}`, `{"b": [null], "aa": "é"}`},
	"jsonpath": {"$", `strict $.a[*] ? (@ > 1.5 && @ like_regex "x")`},
	"vector":   {"[0]", "[-0]", "[1,2]", "[1,2,3]", "[-1.5,1e-30]"},

	"halfvec":   {"[0]", "[-0]", "[1,2]", "[1,2,3]", "[-0.1,6e-8,65504]"},
	"sparsevec": {"{}/1", "{1:0}/1", "{}/3", "{3:-1}/3", "{2:-1}/2", "{3:1e-45, 1:2}/3", "{1:2}/1000000000"},

	"regtype":  {"-", "99999"},
	"regclass": {"-", "99999"},

	"regproc":      {"-", "99999"},
	"regprocedure": {"-", "99999"},
	"regoper":      {"-", "99999"},
	"regoperator":  {"-", "99999"},
	"regnamespace": {"-", "99999"},
	"regrole":      {"-", "99999"},
	"regcollation": {"-", "99999"},
	"int2vector":   {"", "1 2", "3"},
	"oidvector":    {"", "23 25", "26"},
	"xid":          {"0", "4294967295"},
	"pg_lsn":       {"0/0", "16/B374D848"},
	"aclitem":      {"=U/owner", "reader=r*w/owner"},

	"tsvector":      {"", "a", "b a", "a:1", "a:1A", "a:2,1,1", "ab c:3B", "'it''s':16383"},
	"tsquery":       {"", "a", "a:*A", "b", "!a", "a & b", "a | b", "a <-> b", "a <2> (b | !c)"},
	"regconfig":     {"-", "simple", "pg_catalog.english", "1"},
	"regdictionary": {"simple", "english_stem"},

	"mood":     {"sad", "so so"},
	"pair":     {"(,)", "(1,)", "(1.0,)", `(1,"")`, `(2,"a ""b"" \\")`},
	"positive": {"1", "2.345"},
}
