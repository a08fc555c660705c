package catalog

// Package is an extension that can be installed, in its one version.
type Package struct {
	Name, Version, Comment string
	Trusted                bool // one who is no superuser may install it
}

// Packages lists them, starting with the one that a new database has.
var Packages = []Package{
	{"plpgsql", "1.0", "PL/pgSQL procedural language", true},
	{"pgcrypto", "1.4", "cryptographic functions", true},
	{"uuid-ossp", "1.1", "generate universally unique identifiers (UUIDs)", true},
	{"vector", "0.8.1", "vector data type and ivfflat and hnsw access methods", false},
}
