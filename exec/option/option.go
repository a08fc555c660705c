// Package option reads the generic option lists of utility statements, such as COPY's.
//
// Invariant: a list has each name once.
package option

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Option is a name with an argument, which may be absent.
type Option struct {
	Name     string
	Arg      *pg.Node
	Location int32
}

// List returns a statement's options, and refuses one that is repeated.
func List(nodes []*pg.Node) ([]Option, error) {
	options := make([]Option, len(nodes))
	seen := map[string]bool{}
	for i, node := range nodes {
		def := node.GetDefElem()
		if seen[def.Defname] {
			return nil, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(def.Location)
		}
		seen[def.Defname] = true
		options[i] = Option{def.Defname, def.Arg, def.Location}
	}
	return options, nil
}

// Unrecognized is the error for an option that the statement does not have.
func (o Option) Unrecognized() error {
	return pgerr.New(pgerr.SyntaxError, `option "%s" not recognized`, o.Name).At(o.Location)
}

// Text returns a word, string or number as text.
func (o Option) Text() (string, error) {
	switch arg := o.Arg.GetNode().(type) {
	case *pg.Node_String_:
		return arg.String_.Sval, nil
	case *pg.Node_Integer:
		return strconv.Itoa(int(arg.Integer.Ival)), nil
	case *pg.Node_Float:
		return arg.Float.Fval, nil
	case *pg.Node_Boolean:
		return strconv.FormatBool(arg.Boolean.Boolval), nil
	}
	return "", pgerr.New(pgerr.SyntaxError, "%s requires a parameter", o.Name)
}

// Bool returns a switch, which is on if it has no argument.
func (o Option) Bool() (bool, error) {
	if o.Arg == nil {
		return true, nil
	}
	switch text, _ := o.Text(); strings.ToLower(text) {
	case "true", "on", "1":
		return true, nil
	case "false", "off", "0":
		return false, nil
	}
	return false, pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", o.Name)
}
