package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/grants"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// language is the extension that every new database has, in the system schema.
const language = "plpgsql"

func createExtension(ed *edit.Editor, n *pg.CreateExtensionStmt) error {
	// Extensions have one name space, whatever their schemas.
	if err := ed.Tx.ClaimName(ed.Functions.Ctx, catalog.Name{Name: n.Extname}); err != nil {
		return err
	}
	if ed.Tx.Catalog().Extension(n.Extname) != nil {
		return ed.Present(pgerr.New(pgerr.DuplicateObject, `extension "%s" already exists`, n.Extname), n.IfNotExists)
	}
	i := slices.IndexFunc(catalog.Packages, func(p catalog.Package) bool { return p.Name == n.Extname })
	if i < 0 {
		return pgerr.New(pgerr.FeatureNotSupported, `extension "%s" is not available`, n.Extname)
	}
	offer := catalog.Packages[i]
	given, err := extensionOptions(n.Options)
	switch {
	case err != nil:
		return err
	case cmp.Or(given["new_version"], offer.Version) != offer.Version:
		return pgerr.New(pgerr.InvalidParameterValue, `extension "%s" has no installation script nor update path for version "%s"`, n.Extname, given["new_version"])
	case n.Extname == language && cmp.Or(given["schema"], catalog.SystemSchema) != catalog.SystemSchema:
		return pgerr.New(pgerr.FeatureNotSupported, `extension "%s" must be installed in schema "%s"`, language, catalog.SystemSchema)
	case n.Extname == language:
		given["schema"] = catalog.SystemSchema
	}
	if err := mayInstall(ed, offer); err != nil {
		return err
	}
	schema, err := ed.TargetSchema(given["schema"], "")
	if err != nil {
		return err
	}
	id := catalog.Ident{OID: ed.Tx.NewOID(), Name: catalog.Name{Schema: schema, Name: n.Extname}, Comment: offer.Comment}
	return ed.Store(&catalog.Extension{Ident: id, Version: offer.Version, Grants: grants.FirstGrants(ed, id.Name)})
}

func mayInstall(ed *edit.Editor, offer catalog.Package) error {
	switch refusal := edit.Denied(`create extension "` + offer.Name + `"`); {
	case !offer.Trusted && !ed.Bind.User.Superuser:
		return refusal.WithHint("Must be superuser to create this extension.")
	case ed.MayCreateInDatabase() != nil:
		return refusal.WithHint("Must have CREATE privilege on current database to create this extension.")
	}
	return nil
}

func extensionOptions(nodes []*pg.Node) (map[string]string, error) {
	options, err := option.List(nodes)
	given := map[string]string{}
	for _, o := range options {
		given[o.Name] = parse.Word(o.Arg)
	}
	return given, err
}

func updateExtension(ed *edit.Editor, n *pg.AlterExtensionStmt) error {
	object, err := ed.Find(catalog.ExtensionKind, &pg.RangeVar{Relname: n.Extname}, false)
	if err != nil {
		return err
	}
	given, err := extensionOptions(n.Options)
	if err != nil {
		return err
	}
	installed := object.(*catalog.Extension).Version
	if wanted := cmp.Or(given["new_version"], installed); wanted != installed {
		return pgerr.New(pgerr.InvalidParameterValue, `extension "%s" has no update path from version "%s" to version "%s"`, n.Extname, installed, wanted)
	}
	ed.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, `version "%s" of extension "%s" is already installed`, installed, n.Extname))
	return nil
}
