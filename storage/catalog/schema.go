package catalog

import (
	"strconv"
	"strings"
)

// The schemas that a new database has.
const (
	SystemSchema      = "pg_catalog"
	InformationSchema = "information_schema"
	PublicSchema      = "public"
)

// TemporaryAlias is what each session calls the schema of its temporary objects.
const TemporaryAlias = "pg_temp"

const temporaryPrefix = TemporaryAlias + "_"

// Schema is a name space. Its own Name.Schema is empty.
type Schema struct {
	Ident
	Defaults []DefaultPrivileges // oldest first
}

// TemporarySchema returns the name of the schema for a session's temporary objects.
func TemporarySchema(pid int32) string { return temporaryPrefix + strconv.Itoa(int(pid)) }

// IsTemporarySchema reports whether a schema of that name belongs to a session.
func IsTemporarySchema(name string) bool { return strings.HasPrefix(name, temporaryPrefix) }

// IsTemporary reports whether the object belongs to a session, and ends with it. No other object
// needs such a one.
func (id *Ident) IsTemporary() bool {
	return IsTemporarySchema(id.Name.Schema) || id.Name.Schema == "" && IsTemporarySchema(id.Name.Name)
}
