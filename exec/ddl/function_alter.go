package ddl

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// routineNouns has the ways to name a function, which go by signature and not by name alone.
var routineNouns = map[pg.ObjectType]string{
	pg.ObjectType_OBJECT_FUNCTION: "function", pg.ObjectType_OBJECT_PROCEDURE: "procedure", pg.ObjectType_OBJECT_ROUTINE: "routine",
}

// dispatchFunction is dispatch for the statements on an existing function.
func dispatchFunction(node *pg.Node) (tag string, run func(*statement) error) {
	alter := func(objectType pg.ObjectType, name *pg.ObjectWithArgs, change func(*statement, *catalog.Function) error) (string, func(*statement) error) {
		noun := routineNouns[objectType]
		if noun == "" {
			return "", nil
		}
		return "ALTER " + strings.ToUpper(noun), func(s *statement) error { return s.alterFunction(noun, name, change) }
	}
	switch n := node.GetNode().(type) {
	case *pg.Node_AlterFunctionStmt:
		return alter(n.AlterFunctionStmt.Objtype, n.AlterFunctionStmt.Func, func(s *statement, f *catalog.Function) error {
			return s.applyOptions(f, n.AlterFunctionStmt.Actions)
		})
	case *pg.Node_RenameStmt:
		return alter(n.RenameStmt.RenameType, n.RenameStmt.Object.GetObjectWithArgs(), func(s *statement, f *catalog.Function) error {
			return cmp.Or(s.mayCreateIn(s.Bind.User, f.Name.Schema), s.renameFunction(f, f.Name.Schema, n.RenameStmt.Newname))
		})
	case *pg.Node_AlterObjectSchemaStmt:
		return alter(n.AlterObjectSchemaStmt.ObjectType, n.AlterObjectSchemaStmt.Object.GetObjectWithArgs(), func(s *statement, f *catalog.Function) error {
			schema, err := s.creationSchema(n.AlterObjectSchemaStmt.Newschema, "")
			if err != nil || schema == f.Name.Schema {
				return err
			}
			return s.renameFunction(f, schema, f.Name.Name)
		})
	case *pg.Node_AlterOwnerStmt:
		return alter(n.AlterOwnerStmt.ObjectType, n.AlterOwnerStmt.Object.GetObjectWithArgs(), func(s *statement, f *catalog.Function) error {
			role, err := s.role(n.AlterOwnerStmt.Newowner)
			if err == nil {
				err = s.mayGive(f, role)
			}
			if err == nil {
				handOver(f, role.OID)
			}
			return err
		})
	case *pg.Node_CommentStmt:
		_, run := alter(n.CommentStmt.Objtype, n.CommentStmt.Object.GetObjectWithArgs(), func(_ *statement, f *catalog.Function) error {
			f.Comment = n.CommentStmt.Comment
			return nil
		})
		return "COMMENT", run
	case *pg.Node_DropStmt:
		if noun := routineNouns[n.DropStmt.RemoveType]; noun != "" {
			return "DROP " + strings.ToUpper(noun), func(s *statement) error { return s.dropFunctions(noun, n.DropStmt) }
		}
	}
	return "", nil
}

func (s *statement) alterFunction(noun string, name *pg.ObjectWithArgs, change func(*statement, *catalog.Function) error) error {
	f, missing, err := s.findFunction(noun, name)
	switch {
	case err != nil:
		return err
	case missing != nil:
		return missing
	}
	if err := s.mustOwn(f); err != nil {
		return err
	}
	return modify(s, f, func(private *catalog.Function) error {
		routine := *private.Routine // which stored calls share
		private.Routine = &routine
		return change(s, private)
	})
}

func (s *statement) renameFunction(f *catalog.Function, schema, name string) error {
	f.Name, f.Routine.Name = catalog.Name{Schema: schema, Name: name}, name
	other, err := s.claimSignature(f)
	if other != nil {
		return pgerr.New(pgerr.DuplicateFunction, `function %s already exists in schema "%s"`, f.Signature(), schema)
	}
	return err
}

func (s *statement) dropFunctions(noun string, n *pg.DropStmt) error {
	var named []*part
	for _, node := range n.Objects {
		name := node.GetObjectWithArgs()
		f, missing, err := s.findFunction(noun, name)
		if missing != nil && n.MissingOk && missing.Code == pgerr.UndefinedFunction {
			missing.Message = noun + " " + asWritten(name) + " does not exist"
		}
		if missing != nil {
			err = s.absent(missing, n.MissingOk)
		} else if err == nil {
			named, err = append(named, s.whole(f)), s.mayDrop(f)
		}
		if err != nil {
			return err
		}
	}
	return s.dropParts(n.Behavior, named...)
}

// asWritten spells a signature without resolving its types.
func asWritten(name *pg.ObjectWithArgs) string {
	args := make([]string, len(name.Objargs))
	for i, arg := range name.Objargs {
		args[i] = written(rangeVar(arg.GetTypeName().Names)) + strings.Repeat("[]", min(1, len(arg.GetTypeName().ArrayBounds)))
	}
	return written(rangeVar(name.Objname)) + "(" + strings.Join(args, ",") + ")"
}
