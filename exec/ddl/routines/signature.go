package routines

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

const maxParams = 100

var paramModes = map[pg.FunctionParameterMode]catalog.ParamMode{
	pg.FunctionParameterMode_FUNC_PARAM_OUT: catalog.Out, pg.FunctionParameterMode_FUNC_PARAM_INOUT: catalog.InOut,
	pg.FunctionParameterMode_FUNC_PARAM_VARIADIC: catalog.Variadic, pg.FunctionParameterMode_FUNC_PARAM_TABLE: catalog.TableColumn,
}

// defineSignature gives a function its parameters and result.
func defineSignature(ed *edit.Editor, f *catalog.Function, n *pg.CreateFunctionStmt) (err error) {
	r := f.Routine
	for _, node := range n.Parameters {
		param, err := readParam(ed, node.GetFunctionParameter())
		if err == nil {
			err = checkParam(f, param)
		}
		if err != nil {
			return pgerr.From(err).At(node.GetFunctionParameter().ArgType.Location)
		}
		if f.Params = append(f.Params, param); param.Mode.IsInput() || f.Procedure {
			r.Args = append(r.Args, param.Type)
		}
		if param.Mode.IsOutput() {
			r.Outputs = append(r.Outputs, functions.Out(cmp.Or(param.Name, fmt.Sprint("column", len(r.Outputs)+1)), param.Type))
		}
	}
	switch r.Result = types.Void.Type; {
	case len(r.Outputs) > 1, len(r.Outputs) == 1 && f.Procedure:
		r.Result = types.RecordOf(r.Outputs)
	case len(r.Outputs) == 1:
		if r.Result = r.Outputs[0].Type; r.Outputs[0].Name == "column1" {
			r.Outputs = nil
		}
	case n.ReturnType == nil && !f.Procedure:
		return invalidFunction("function result type must be specified")
	}
	if n.ReturnType != nil {
		err = defineResult(ed, r, n.ReturnType)
	}
	isOpen := func(out types.Field) bool { return !coerce.Determines(f.Inputs(), out.Type) }
	if err == nil && (isOpen(types.Field{Type: r.Result}) || slices.ContainsFunc(r.Outputs, isOpen)) {
		return invalidFunction("cannot determine result data type")
	}
	return err
}

func defineResult(ed *edit.Editor, r *expr.Routine, name *pg.TypeName) error {
	if name.Setof {
		r.Class = expr.SetReturning
	}
	switch declared, err := SignatureType(ed, name); {
	case err != nil:
		return err
	case r.Result.Is(types.Void):
		r.Result = declared
	case !r.Result.Is(declared):
		return invalidFunction("function result type must be %s because of OUT parameters", r.Result)
	}
	return nil
}

// SignatureType resolves a type in a signature, where modifiers do not count and %TYPE is allowed.
func SignatureType(ed *edit.Editor, name *pg.TypeName) (*types.Type, error) {
	if !name.PctType {
		t, _, err := ed.Binder.Type(name)
		return t, err
	}
	last := len(name.Names) - 1
	relation, err := bind.New(ed.Bind, nil).Relation(edit.RangeVar(name.Names[:last]))
	if err != nil {
		return nil, err
	}
	columns, column := catalog.ColumnsOf(relation), parse.Word(name.Names[last])
	i := catalog.ColumnNamed(columns, column)
	if i < 0 {
		return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, relation.Identity().Name.Name)
	}
	ed.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, "type reference %s.%s%%TYPE converted to %s", relation.Identity().Name.Name, column, columns[i].Type))
	return columns[i].Type, nil
}

func readParam(ed *edit.Editor, n *pg.FunctionParameter) (param catalog.Param, err error) {
	param = catalog.Param{Name: n.Name, Mode: cmp.Or(paramModes[n.Mode], catalog.In)}
	switch param.Type, err = SignatureType(ed, n.ArgType); {
	case err != nil:
	case n.ArgType.Setof:
		err = invalidFunction("functions cannot accept set arguments")
	case param.Type.Is(types.Any) || param.Type.Is(types.Trigger) || param.Type.Is(types.Void):
		err = pgerr.Unsupported("a parameter of type " + param.Type.Name)
	case param.Mode == catalog.Variadic && param.Type.Elem == nil && !param.Type.Is(types.AnyArray) && !param.Type.Is(types.AnyCompatibleArray):
		err = invalidFunction("VARIADIC parameter must be an array")
	case n.Defexpr != nil && !param.Mode.IsInput():
		err = invalidFunction("only input parameters can have default values")
	case n.Defexpr != nil:
		param.Default, err = ed.Binder.ParamDefault(n.Defexpr, param.Type)
	}
	return param, err
}

// checkParam checks that a parameter may follow those that f has so far.
func checkParam(f *catalog.Function, next catalog.Param) error {
	isArgument := next.Mode.IsInput() || f.Procedure
	if isArgument && len(f.Routine.Args) == maxParams {
		return pgerr.New(pgerr.TooManyArguments, "functions cannot have more than %d arguments", maxParams)
	}
	for _, earlier := range f.Params {
		switch {
		case isArgument && earlier.Mode == catalog.Variadic:
			return invalidFunction("VARIADIC parameter must be the last input parameter")
		case isArgument && earlier.Default != nil && next.Default == nil:
			return invalidFunction("input parameters after one with a default value must also have defaults")
		case next.Name != "" && next.Name == earlier.Name && (next.Mode.IsInput() && earlier.Mode.IsInput() || next.Mode.IsOutput() && earlier.Mode.IsOutput()):
			return invalidFunction(`parameter name "%s" used more than once`, next.Name)
		}
	}
	return nil
}

// Find returns the function, procedure or routine that a statement names, or else what to
// say if there is none.
func Find(ed *edit.Editor, noun string, n *pg.ObjectWithArgs) (found *catalog.Function, missing *pgerr.Error, err error) {
	name := edit.RangeVar(n.Objname)
	if err := ed.Bind.CheckUsage(name.Schemaname); err != nil {
		return nil, nil, err
	}
	args, spelled := make([]*types.Type, len(n.Objargs)), make([]string, len(n.Objargs))
	for i, node := range n.Objargs {
		if args[i], err = SignatureType(ed, node.GetTypeName()); err != nil {
			return nil, pgerr.From(err), nil
		}
		spelled[i] = args[i].String()
	}
	// Without modes, the list of a procedure may also hold its outputs.
	hasModes := slices.ContainsFunc(n.Objfuncargs, func(arg *pg.Node) bool {
		return arg.GetFunctionParameter().Mode != pg.FunctionParameterMode_FUNC_PARAM_DEFAULT
	})
	for _, schema := range ed.Bind.Schemas(name.Schemaname) {
		for _, f := range ed.Bind.Catalog.Functions(catalog.Name{Schema: schema, Name: name.Relname}) {
			switch {
			case !n.ArgsUnspecified && !sameTypes(args, f.Inputs()) && (hasModes || !sameTypes(args, f.Routine.Args)):
			case found == nil:
				found = f
			case !sameTypes(found.Inputs(), f.Inputs()):
				return nil, nil, pgerr.New(pgerr.AmbiguousFunction, `%s name "%s" is not unique`, noun, name.Relname).
					WithHint("Specify the argument list to select the %s unambiguously.", noun)
			}
		}
	}
	written := strings.Join(slices.DeleteFunc([]string{name.Schemaname, name.Relname}, func(part string) bool { return part == "" }), ".")
	signature := written + "(" + strings.Join(spelled, ", ") + ")"
	switch {
	case found == nil && n.ArgsUnspecified:
		return nil, pgerr.New(pgerr.UndefinedFunction, `could not find a %s named "%s"`, noun, written), nil
	case found == nil:
		return nil, pgerr.New(pgerr.UndefinedFunction, "%s %s does not exist", noun, signature), nil
	case noun != "routine" && noun != string(catalog.KindOf(found)):
		return nil, nil, pgerr.New(pgerr.WrongObjectType, "%s is not a %s", signature, noun)
	}
	return found, nil, nil
}
