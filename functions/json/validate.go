package json

import (
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// validators stand behind IS JSON and WITH UNIQUE KEYS.
var validators = []functions.Builtin{
	functions.Strict3("sqljson_is", types.Text, types.Text, types.Bool, types.Bool, isJSON),
	functions.Pure2("sqljson_is", types.JSONB, types.Text, types.Bool, func(v jsonb.Value, shape string) bool { return hasShape(v.Kind(), shape) }),
	functions.Strict1("sqljson_parse_unique", types.Text, types.JSON, func(text string) (jsontext.Value, error) {
		return jsontext.Value(text), checkUniqueKeys(text)
	}),
}

// hasShape reports whether a kind is of the shape "any", "scalar", "array" or "object".
func hasShape(kind jsontext.Kind, shape string) bool {
	return shape == "any" || shape == kind.String() || shape == "scalar" && kind.IsScalar()
}

func isJSON(text, shape string, uniqueKeys bool) (bool, error) {
	validate := jsontext.Validate
	if uniqueKeys {
		validate = checkUniqueKeys
	}
	err := validate(text)
	if err != nil && pgerr.From(err).Code == pgerr.StatementTooComplex {
		return false, err
	}
	return err == nil && hasShape(jsontext.Value(text).Kind(), shape), nil
}

func errDuplicateKey(which string) error {
	return pgerr.New(pgerr.DuplicateJSONObjectKeyValue, "duplicate JSON object key value%s", which)
}

func checkUniqueKeys(text string) error {
	var c keyChecker
	err := jsontext.Parse(text, &c)
	if err == nil && c.repeated {
		return errDuplicateKey("")
	}
	return err
}

// keySet holds the keys of one object.
type keySet struct{ seen map[string]bool }

// add borrows key, and reports whether it is new.
func (s *keySet) add(key string) bool {
	if s.seen[key] {
		return false
	}
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	s.seen[strings.Clone(key)] = true
	return true
}

type keyChecker struct {
	open     []keySet
	repeated bool
}

func (c *keyChecker) Open(jsontext.Kind)           { c.open = append(c.open, keySet{}) }
func (c *keyChecker) Close()                       { c.open = c.open[:len(c.open)-1] }
func (c *keyChecker) Key(key string)               { c.repeated = c.repeated || !c.open[len(c.open)-1].add(key) }
func (c *keyChecker) Scalar(jsontext.Kind, string) {}
