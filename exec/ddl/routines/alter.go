package routines

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/cascade"
	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/owners"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// routineNouns has the ways to name a function, which go by signature and not by name alone.
var routineNouns = map[pg.ObjectType]string{
	pg.ObjectType_OBJECT_FUNCTION: "function", pg.ObjectType_OBJECT_PROCEDURE: "procedure", pg.ObjectType_OBJECT_ROUTINE: "routine",
}

// Dispatch recognises the statements on an existing function.
func Dispatch(node *pg.Node) (tag string, run func(*edit.Editor) error) {
	alter := func(objectType pg.ObjectType, name *pg.ObjectWithArgs, change func(*edit.Editor, *catalog.Function) error) (string, func(*edit.Editor) error) {
		noun := routineNouns[objectType]
		if noun == "" {
			return "", nil
		}
		return "ALTER " + strings.ToUpper(noun), func(ed *edit.Editor) error { return alterFunction(ed, noun, name, change) }
	}
	switch n := node.GetNode().(type) {
	case *pg.Node_AlterFunctionStmt:
		return alter(n.AlterFunctionStmt.Objtype, n.AlterFunctionStmt.Func, func(ed *edit.Editor, f *catalog.Function) error {
			return applyOptions(ed, f, n.AlterFunctionStmt.Actions)
		})
	case *pg.Node_RenameStmt:
		return alter(n.RenameStmt.RenameType, n.RenameStmt.Object.GetObjectWithArgs(), func(ed *edit.Editor, f *catalog.Function) error {
			return cmp.Or(ed.MayCreateIn(ed.Bind.User, f.Name.Schema), renameFunction(ed, f, f.Name.Schema, n.RenameStmt.Newname))
		})
	case *pg.Node_AlterObjectSchemaStmt:
		return alter(n.AlterObjectSchemaStmt.ObjectType, n.AlterObjectSchemaStmt.Object.GetObjectWithArgs(), func(ed *edit.Editor, f *catalog.Function) error {
			schema, err := ed.CreationSchema(n.AlterObjectSchemaStmt.Newschema, "")
			if err != nil || schema == f.Name.Schema {
				return err
			}
			return renameFunction(ed, f, schema, f.Name.Name)
		})
	case *pg.Node_AlterOwnerStmt:
		return alter(n.AlterOwnerStmt.ObjectType, n.AlterOwnerStmt.Object.GetObjectWithArgs(), func(ed *edit.Editor, f *catalog.Function) error {
			role, err := ed.Role(n.AlterOwnerStmt.Newowner)
			if err == nil {
				err = owners.MayGive(ed, f, role)
			}
			if err == nil {
				owners.HandOver(f, role.OID)
			}
			return err
		})
	case *pg.Node_CommentStmt:
		_, run := alter(n.CommentStmt.Objtype, n.CommentStmt.Object.GetObjectWithArgs(), func(_ *edit.Editor, f *catalog.Function) error {
			f.Comment = n.CommentStmt.Comment
			return nil
		})
		return "COMMENT", run
	case *pg.Node_DropStmt:
		if noun := routineNouns[n.DropStmt.RemoveType]; noun != "" {
			return "DROP " + strings.ToUpper(noun), func(ed *edit.Editor) error { return dropFunctions(ed, noun, n.DropStmt) }
		}
	}
	return "", nil
}

func alterFunction(ed *edit.Editor, noun string, name *pg.ObjectWithArgs, change func(*edit.Editor, *catalog.Function) error) error {
	f, missing, err := Find(ed, noun, name)
	switch {
	case err != nil:
		return err
	case missing != nil:
		return missing
	}
	if err := ed.MustOwn(f); err != nil {
		return err
	}
	return edit.Modify(ed, f, func(private *catalog.Function) error {
		routine := *private.Routine // which stored calls share
		private.Routine = &routine
		return change(ed, private)
	})
}

func renameFunction(ed *edit.Editor, f *catalog.Function, schema, name string) error {
	f.Name, f.Routine.Name = catalog.Name{Schema: schema, Name: name}, name
	other, err := claimSignature(ed, f)
	if other != nil {
		return pgerr.New(pgerr.DuplicateFunction, `function %s already exists in schema "%s"`, f.Signature(), schema)
	}
	return err
}

func dropFunctions(ed *edit.Editor, noun string, n *pg.DropStmt) error {
	var named []*depend.Part
	for _, node := range n.Objects {
		name := node.GetObjectWithArgs()
		f, missing, err := Find(ed, noun, name)
		if missing != nil && n.MissingOk && missing.Code == pgerr.UndefinedFunction {
			missing.Message = noun + " " + asWritten(name) + " does not exist"
		}
		if missing != nil {
			err = ed.Absent(missing, n.MissingOk)
		} else if err == nil {
			named, err = append(named, ed.Whole(f)), ed.MayDrop(f)
		}
		if err != nil {
			return err
		}
	}
	return cascade.Drop(ed, n.Behavior, named...)
}

// asWritten spells a signature without resolving its types.
func asWritten(name *pg.ObjectWithArgs) string {
	args := make([]string, len(name.Objargs))
	for i, arg := range name.Objargs {
		args[i] = edit.Written(edit.RangeVar(arg.GetTypeName().Names)) + strings.Repeat("[]", min(1, len(arg.GetTypeName().ArrayBounds)))
	}
	return edit.Written(edit.RangeVar(name.Objname)) + "(" + strings.Join(args, ",") + ")"
}
