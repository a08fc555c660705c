package catalog

// Package is an extension that can be installed, in its one version.
type Package struct {
	Name, Version, Comment string
	Trusted                bool // one who is no superuser may install it
	// Uncallable names its functions in PostgreSQL that SQL cannot call here. A dump may grant them.
	Uncallable string
}

// Packages lists them, starting with the one that a new database has.
var Packages = []Package{
	{"plpgsql", "1.0", "PL/pgSQL procedural language", true, "plpgsql_call_handler plpgsql_inline_handler plpgsql_validator"},
	{"pgcrypto", "1.4", "cryptographic functions", true, `armor crypt dearmor decrypt decrypt_iv encrypt encrypt_iv fips_mode
		gen_random_uuid gen_salt pgp_armor_headers pgp_key_id pgp_pub_decrypt pgp_pub_decrypt_bytea pgp_pub_encrypt
		pgp_pub_encrypt_bytea pgp_sym_decrypt pgp_sym_decrypt_bytea pgp_sym_encrypt pgp_sym_encrypt_bytea`},
	{"uuid-ossp", "1.1", "generate universally unique identifiers (UUIDs)", true, ""},
	{"vector", "0.8.1", "vector data type and ivfflat and hnsw access methods", false, `hnswhandler ivfflathandler
		hnsw_bit_support hnsw_halfvec_support hnsw_sparsevec_support ivfflat_bit_support ivfflat_halfvec_support
		vector_in vector_out vector_recv vector_typmod_in halfvec_in halfvec_out halfvec_recv halfvec_typmod_in
		sparsevec_in sparsevec_out sparsevec_recv sparsevec_typmod_in`},
}
