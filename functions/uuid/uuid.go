// Package uuid holds the functions and operators of uuid, and those of the extension uuid-ossp.
//
// Layouts are those of RFC 9562.
//
// Invariants:
//   - The times that identifiers take from the clock ascend within a process, even if it steps back.
//   - Random bits come from crypto/rand, and never from the session's generator.
package uuid

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"hash"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

type uuid = [16]byte

// Functions is the family's table.
var Functions = slices.Concat(timeBased, []functions.Builtin{
	generator("gen_random_uuid", version4),
	generator("uuidv4", version4),
	functions.Strict1("uuid_extract_version", types.UUID, types.Int2, extractVersion),

	generator("uuid_generate_v4", version4).From(ossp),
	named("uuid_generate_v3", 3, md5.New),
	named("uuid_generate_v5", 5, sha1.New),
	constant("uuid_nil", uuid{}),
	constant("uuid_ns_dns", namespace(0x10)),
	constant("uuid_ns_url", namespace(0x11)),
	constant("uuid_ns_oid", namespace(0x12)),
	constant("uuid_ns_x500", namespace(0x14)),
})

const ossp = "uuid-ossp"

func generator(name string, generate func() uuid) functions.Builtin {
	return functions.Rowwise(name, nil, types.UUID, func(functions.Row) (uuid, error) { return generate(), nil }).Volatile()
}

func constant(name string, v uuid) functions.Builtin {
	return functions.Rowwise(name, nil, types.UUID, func(functions.Row) (uuid, error) { return v, nil }).From(ossp)
}

// namespace returns one of the standard's identifiers, which differ in one byte.
func namespace(kind byte) uuid {
	return uuid{0x6b, 0xa7, 0xb8, kind, 0x9d, 0xad, 0x11, 0xd1, 0x80, 0xb4, 0x00, 0xc0, 0x4f, 0xd4, 0x30, 0xc8}
}

// stamped sets the version and the variant.
func stamped(v uuid, version byte) uuid {
	v[6], v[8] = v[6]&0x0f|version<<4, v[8]&0x3f|0x80
	return v
}

func extractVersion(v uuid) (int16, error) {
	if v[8]&0xc0 != 0x80 {
		return 0, functions.ErrNull
	}
	return int16(v[6] >> 4), nil
}

func version4() (v uuid) {
	_, _ = rand.Read(v[:]) // it never fails
	return stamped(v, 4)
}

// named returns the function that derives an identifier from a namespace and a name.
func named(name string, version byte, newHash func() hash.Hash) functions.Builtin {
	return functions.Pure2(name, types.UUID, types.Text, types.UUID, func(space uuid, text string) uuid {
		h := newHash()
		h.Write(append(space[:], text...))
		return stamped(uuid(h.Sum(nil)), version)
	}).Named("namespace", "name").From(ossp)
}
