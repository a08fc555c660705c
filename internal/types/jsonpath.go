package types

import "github.com/pgflat/pgflat/internal/jsonpath"

// JSONPath is an expression that selects from a JSON document. It has no order.
var JSONPath = Define(sentAsVersionedText(Def[jsonpath.Path]{
	OID: 4072, ArrayOID: 4073, Name: "jsonpath", Category: UserCategory,
	ParseText:  func(_ *Context, text []byte) (jsonpath.Path, error) { return jsonpath.Parse(string(text)) },
	AppendText: func(_ *Context, dst []byte, p jsonpath.Path) []byte { return p.AppendText(dst) },
}))
