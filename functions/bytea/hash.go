package bytea

import (
	"crypto"
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	_ "crypto/sha1" // these register themselves with package crypto
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var hashes = []functions.Builtin{
	functions.Pure1("md5", types.Text, types.Text, md5Hex),
	functions.Pure1("md5", types.Bytea, types.Text, md5Hex),
	hashing("sha224"), hashing("sha256"), hashing("sha384"), hashing("sha512"),
	checksum("crc32", crc32.IEEE), checksum("crc32c", crc32.Castagnoli),
}

var pgcrypto = []functions.Builtin{
	functions.Strict2("digest", types.Text, types.Text, types.Bytea, digest).From("pgcrypto"),
	functions.Strict2("digest", types.Bytea, types.Text, types.Bytea, digest).From("pgcrypto"),
	functions.Strict3("hmac", types.Text, types.Text, types.Text, types.Bytea, keyedDigest).From("pgcrypto"),
	functions.Strict3("hmac", types.Bytea, types.Bytea, types.Text, types.Bytea, keyedDigest).From("pgcrypto"),
	functions.Strict1("gen_random_bytes", types.Int4, types.Bytea, randomBytes).Volatile().From("pgcrypto"),
}

var algorithms = map[string]crypto.Hash{
	"md5": crypto.MD5, "sha1": crypto.SHA1,
	"sha224": crypto.SHA224, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512,
	"sha-1": crypto.SHA1, "sha-224": crypto.SHA224, "sha-256": crypto.SHA256, "sha-384": crypto.SHA384, "sha-512": crypto.SHA512,
	"sha512-224": crypto.SHA512_224, "sha512-256": crypto.SHA512_256,
	"sha3-224": crypto.SHA3_224, "sha3-256": crypto.SHA3_256, "sha3-384": crypto.SHA3_384, "sha3-512": crypto.SHA3_512,
}

func md5Hex(data string) string {
	sum := md5.Sum([]byte(data))
	var digits [2 * md5.Size]byte
	hex.Encode(digits[:], sum[:])
	return string(digits[:])
}

func hashing(name string) functions.Builtin {
	return functions.Strict1(name, types.Bytea, types.Bytea, func(data string) (string, error) { return digest(data, name) })
}

func checksum(name string, polynomial uint32) functions.Builtin {
	return functions.Pure1(name, types.Bytea, types.Int8, func(data string) int64 {
		return int64(crc32.Checksum([]byte(data), crc32.MakeTable(polynomial)))
	})
}

func findAlgorithm(name string) (crypto.Hash, error) {
	algorithm, ok := algorithms[strings.ToLower(name)]
	if !ok {
		return 0, pgerr.New(pgerr.InvalidParameterValue, `Cannot use "%s": No such hash algorithm`, name)
	}
	return algorithm, nil
}

func sum(h hash.Hash, data string) string {
	h.Write([]byte(data))
	return string(h.Sum(nil))
}

func digest(data, name string) (string, error) {
	algorithm, err := findAlgorithm(name)
	if err != nil {
		return "", err
	}
	return sum(algorithm.New(), data), nil
}

func keyedDigest(data, key, name string) (string, error) {
	algorithm, err := findAlgorithm(name)
	if err != nil {
		return "", err
	}
	return sum(hmac.New(algorithm.New, []byte(key)), data), nil
}

func randomBytes(n int32) (string, error) {
	if n < 1 || n > 1024 {
		return "", pgerr.New(pgerr.ExternalRoutineInvocationException, "Length not in range")
	}
	data := make([]byte, n)
	_, err := rand.Read(data)
	return string(data), err
}
