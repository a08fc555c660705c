package system

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

// Definition asks for the SQL text of an object.
type Definition struct {
	Of     string // the function's name without pg_get_
	Object types.OID
	Tree   string
	Column int32 // of an index
	Pretty bool
}

// definer is a session that can print its catalog. It fails with functions.ErrNull if there is no text.
type definer interface {
	Define(Definition) (string, error)
}

var definitionFunctions = []functions.Builtin{
	definition("expr", types.NodeTree, types.OIDType),
	definition("expr", types.NodeTree, types.OIDType, types.Bool),
	definition("indexdef", types.OIDType),
	definition("indexdef", types.OIDType, types.Int4, types.Bool),
	definition("constraintdef", types.OIDType),
	definition("constraintdef", types.OIDType, types.Bool),
	definition("triggerdef", types.OIDType),
	definition("triggerdef", types.OIDType, types.Bool),
	definition("viewdef", types.OIDType),
	definition("viewdef", types.OIDType, types.Bool),
	definition("viewdef", types.Text),
	definition("viewdef", types.Text, types.Bool),
	definition("functiondef", types.OIDType),
	definition("function_arguments", types.OIDType),
	definition("function_identity_arguments", types.OIDType),
	definition("function_arg_default", types.OIDType, types.Int4),
	definition("function_result", types.OIDType),
	definition("function_sqlbody", types.OIDType),
	// The rest describe what cannot exist.
	definition("ruledef", types.OIDType),
	definition("ruledef", types.OIDType, types.Bool),
	definition("partkeydef", types.OIDType),
	definition("partition_constraintdef", types.OIDType),
	definition("statisticsobjdef", types.OIDType),
	definition("statisticsobjdef_columns", types.OIDType),
}

// definition returns pg_get_<of>, whose arguments are told apart by their types.
func definition(of string, args ...types.Ref) functions.Builtin {
	return functions.Rowwise("pg_get_"+of, functions.Args(args...), types.Text, func(r functions.Row) (_ string, err error) {
		d := Definition{Of: of}
		for i, arg := range args {
			switch t := arg.Untyped(); t {
			case types.OIDType.Type:
				d.Object = functions.Arg[types.OID](r, i)
			case types.NodeTree.Type:
				d.Tree = functions.Arg[string](r, i)
			case types.Int4.Type:
				d.Column = functions.Arg[int32](r, i)
			case types.Bool.Type:
				d.Pretty = functions.Arg[bool](r, i)
			default:
				if d.Object, err = r.Types.RelationByName(functions.Arg[string](r, i)); err != nil {
					return "", err
				}
			}
		}
		return r.Session.(definer).Define(d)
	}).Stable()
}
