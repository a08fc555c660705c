// Package routines defines functions and procedures. It keeps a body as text, for exec/routine to run.
//
// Invariants:
//   - No two routines in a schema have the same name and input types.
//   - CREATE OR REPLACE keeps all that a stored call relies on: the OID, kind and result type, the names
//     of the inputs, and which of them have defaults.
package routines

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

func invalidFunction(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidFunctionDefinition, format, args...)
}

// Create runs CREATE FUNCTION or PROCEDURE.
func Create(ed *edit.Editor, n *pg.CreateFunctionStmt) (err error) {
	written := edit.RangeVar(n.Funcname)
	f := &catalog.Function{
		Ident:     catalog.Ident{Name: catalog.Name{Name: written.Relname}},
		Routine:   &expr.Routine{Name: written.Relname, Volatility: expr.Volatile},
		Procedure: n.IsProcedure, Parallel: "unsafe", Cost: 100,
	}
	if f.Name.Schema, err = ed.CreationSchema(written.Schemaname, ""); err != nil {
		return err
	}
	if err := defineSignature(ed, f, n); err != nil {
		return err
	}
	if err := defineBody(ed, f, n); err != nil {
		return err
	}
	old, err := claimSignature(ed, f)
	switch {
	case err != nil:
		return err
	case old == nil:
		f.OID = ed.Tx.NewOID()
	case !n.Replace:
		return pgerr.New(pgerr.DuplicateFunction, `function "%s" already exists with same argument types`, f.Name.Name)
	default:
		if err := ed.MustOwnAs(catalog.FunctionKind, old); err != nil {
			return err
		}
		if err := cmp.Or(checkReplacement(old, f), ed.Claim(old)); err != nil {
			return err
		}
		f.Ident = old.Ident
	}
	f.Routine.OID = f.OID
	if err := ed.Store(f); err != nil {
		return err
	}
	return ed.Bodies.CheckBody(f) // once it is stored, as it may call itself
}

// claimSignature reserves the name of f, and returns the overload that has its input types, if any.
func claimSignature(ed *edit.Editor, f *catalog.Function) (*catalog.Function, error) {
	if err := ed.Tx.ClaimName(ed.Functions.Ctx, f.Name); err != nil {
		return nil, err
	}
	for _, other := range ed.Tx.Catalog().Functions(f.Name) {
		if sameTypes(other.Inputs(), f.Inputs()) {
			return other, nil
		}
	}
	return nil, nil
}

func sameTypes(a, b []*types.Type) bool {
	return slices.EqualFunc(a, b, func(x, y *types.Type) bool { return x.Is(y) })
}

// checkReplacement keeps what stored calls of a function rely on.
func checkReplacement(old, f *catalog.Function) error {
	hinted := func(e *pgerr.Error) error {
		return e.WithHint("Use DROP %s %s first.", strings.ToUpper(string(catalog.KindOf(old))), old.Signature())
	}
	sameField := func(a, b types.Field) bool { return a.Name == b.Name && a.Type.Is(b.Type) }
	switch was, is := old.Routine, f.Routine; {
	case old.Procedure != f.Procedure:
		return pgerr.New(pgerr.WrongObjectType, "cannot change routine kind").WithDetail(`"%s" is a %s.`, old.Name.Name, catalog.KindOf(old))
	case !was.Result.Is(is.Result) || was.Class != is.Class:
		return hinted(invalidFunction("cannot change return type of existing function"))
	case was.Result.Is(types.Record) && !slices.EqualFunc(was.Outputs, is.Outputs, sameField):
		return hinted(invalidFunction("cannot change return type of existing function").
			WithDetail("Row type defined by OUT parameters is different."))
	}
	inputs := func(f *catalog.Function) []catalog.Param {
		return slices.DeleteFunc(slices.Clone(f.Params), func(p catalog.Param) bool { return !p.Mode.IsInput() })
	}
	for i, was := range inputs(old) {
		switch is := inputs(f)[i]; {
		case was.Name != "" && was.Name != is.Name:
			return hinted(invalidFunction(`cannot change name of input parameter "%s"`, was.Name))
		case was.Default != nil && is.Default == nil:
			return hinted(invalidFunction("cannot remove parameter defaults from existing function"))
		}
	}
	return nil
}

func defineBody(ed *edit.Editor, f *catalog.Function, n *pg.CreateFunctionStmt) (err error) {
	if f.Routine.Class == expr.SetReturning {
		f.Rows = 1000
	}
	if err := applyOptions(ed, f, n.Options); err != nil {
		return err
	}
	hasText := slices.ContainsFunc(n.Options, func(o *pg.Node) bool { return o.GetDefElem().Defname == "as" })
	if n.SqlBody != nil {
		f.Language = cmp.Or(f.Language, catalog.SQL)
	}
	switch refusal := f.Language.Check(ed.Bind.User); {
	case f.Language == "":
		return invalidFunction("no language specified")
	case refusal != nil:
		return refusal
	case f.Language == catalog.SQL && f.Routine.Result.Is(types.Trigger):
		return invalidFunction("SQL functions cannot return type trigger")
	case n.SqlBody == nil && !hasText:
		return invalidFunction("no function body specified")
	case n.SqlBody == nil:
		return nil
	case hasText:
		return invalidFunction("duplicate function body specified")
	case f.Language != catalog.SQL:
		return invalidFunction("inline SQL function body only valid for language SQL")
	}
	if f.Body, err = parse.Text(inlineStatements(n.SqlBody)...); err != nil {
		return err
	}
	return settleNames(ed, f, n.SqlBody)
}

// inlineStatements returns the statements of BEGIN ATOMIC or RETURN, with SELECT for RETURN.
func inlineStatements(body *pg.Node) (statements []*pg.Node) {
	if r := body.GetReturnStmt(); r != nil {
		return []*pg.Node{Selecting(r.Returnval)}
	}
	if body.GetList() == nil && body.GetNode() != nil {
		return []*pg.Node{body}
	}
	for _, item := range body.GetList().GetItems() {
		statements = append(statements, inlineStatements(item)...)
	}
	return statements
}

// Selecting returns a SELECT of one value.
func Selecting(value *pg.Node) *pg.Node {
	query := &pg.SelectStmt{TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(value, -1)}, Op: pg.SetOperation_SETOP_NONE}
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}
}

var volatilities = map[string]expr.Volatility{"immutable": expr.Immutable, "stable": expr.Stable, "volatile": expr.Volatile}

// applyOptions applies the clauses of CREATE or ALTER FUNCTION.
func applyOptions(ed *edit.Editor, f *catalog.Function, nodes []*pg.Node) error {
	var single []*pg.Node
	for _, node := range nodes {
		if clause := node.GetDefElem().Arg.GetVariableSetStmt(); clause == nil {
			single = append(single, node)
		} else if err := ed.ApplySetting(&f.Settings, clause); err != nil {
			return err
		}
	}
	options, err := option.List(single)
	for i := 0; err == nil && i < len(options); i++ {
		err = applyOption(ed, f, options[i])
	}
	return err
}

func applyOption(ed *edit.Editor, f *catalog.Function, o option.Option) (err error) {
	if f.Procedure && !slices.Contains([]string{"as", "language", "security"}, o.Name) {
		return invalidFunction("invalid attribute in procedure definition").At(o.Location)
	}
	switch on := o.Arg.GetBoolean().GetBoolval(); o.Name {
	case "as":
		f.Body = parse.Word(o.Arg.GetList().Items[0])
	case "language":
		f.Language = catalog.Language(parse.Word(o.Arg))
	case "volatility":
		f.Routine.Volatility = volatilities[parse.Word(o.Arg)]
	case "strict":
		f.Routine.Strict = on
	case "security":
		f.SecurityDefiner = on
	case "leakproof":
		if f.Leakproof = on; on && !ed.Bind.User.Superuser {
			return pgerr.New(pgerr.InsufficientPrivilege, "only superuser can define a leakproof function")
		}
	case "parallel":
		if f.Parallel = parse.Word(o.Arg); !slices.Contains([]string{"safe", "restricted", "unsafe"}, f.Parallel) {
			return pgerr.New(pgerr.SyntaxError, `parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE`)
		}
	case "cost":
		f.Cost, err = positiveOption(o)
	case "rows":
		if f.Rows, err = positiveOption(o); f.Routine.Class != expr.SetReturning {
			return pgerr.New(pgerr.InvalidParameterValue, "ROWS is not applicable when function does not return a set")
		}
	default:
		return pgerr.Unsupported("the function attribute " + strings.ToUpper(o.Name))
	}
	return err
}

func positiveOption(o option.Option) (float32, error) {
	text, _ := o.Text()
	if v, err := strconv.ParseFloat(text, 32); err == nil && v > 0 {
		return float32(v), nil
	}
	return 0, pgerr.New(pgerr.InvalidParameterValue, "%s must be positive", strings.ToUpper(o.Name))
}
