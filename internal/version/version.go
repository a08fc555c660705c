// Package version names this release, and the release of PostgreSQL that it stands in for.
//
// Invariant: Server and ServerNumber name the same release of PostgreSQL.
package version

// Release is pgflat's own version.
const Release = "0.1"

// Server is the setting server_version. Clients choose their catalog queries by the number at its start.
const Server = "18.0 (pgflat " + Release + ")"

// ServerNumber is the setting server_version_num.
const ServerNumber = "180000"
