package view

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/system"
	"github.com/pgflat/pgflat/sql/deparse"
)

// Define prints an object for the pg_get_*def functions.
func (s *Session) Define(d system.Definition) (text string, err error) {
	reader := s.system.Reader()
	p, f := deparse.Printer{Env: reader.Env, Pretty: d.Pretty}, reader.Function(d.Object)
	switch {
	case d.Of == "expr":
		text = p.Tree(d.Tree)
	case d.Of == "indexdef":
		if text = p.Index(d.Object, int(d.Column)); text == "" && p.Index(d.Object, 0) != "" {
			return "", nil
		}
	case d.Of == "constraintdef":
		text = p.Constraint(d.Object)
	case d.Of == "triggerdef":
		if text, err = p.Trigger(d.Object); err != nil {
			return "", err
		}
	case d.Of == "viewdef":
		text = p.View(d.Object)
	case f == nil:
	case d.Of == "functiondef":
		text = p.Function(f)
	case d.Of == "function_arg_default":
		if i := int(d.Column) - 1; 0 <= i && i < len(f.Params) && f.Params[i].Default != nil {
			text = p.Stored(f.Params[i].Default)
		}
	case d.Of == "function_sqlbody":
		text = p.InlineBody(f)
	case d.Of == "function_result":
		text = p.Result(f)
	case d.Of == "function_arguments" || d.Of == "function_identity_arguments":
		return p.Arguments(f, d.Of == "function_arguments"), nil
	}
	if text == "" {
		return "", functions.ErrNull
	}
	return text, nil
}
