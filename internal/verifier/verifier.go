// Package verifier makes and reads SCRAM-SHA-256 verifiers: what a server keeps to check a password,
// and from which the password cannot be recovered. Their text is PostgreSQL's:
//
//	SCRAM-SHA-256$iterations:salt$stored key:server key
//
// Invariants:
//   - A derivation cannot be interrupted, so its iterations are bounded.
//   - Keys are compared in constant time.
package verifier

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/scram"

	"github.com/pgflat/pgflat/internal/pgerr"
)

const (
	// DefaultIterations is PostgreSQL's.
	DefaultIterations = 4096
	// maxIterations bounds the time that a derivation takes, as nothing can interrupt it.
	maxIterations = 500_000
	saltBytes     = 16
)

var layout = regexp.MustCompile(`^SCRAM-SHA-256\$(\d+):([^$]+)\$([^:]+):(.+)$`)

// New returns a verifier for a password, with a random salt.
func New(password string, iterations int) (string, error) {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // never fails
	v, err := derive(password, scram.KeyFactors{Salt: string(salt), Iters: iterations})
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", iterations, encode(salt), encode(v.StoredKey), encode(v.ServerKey)), err
}

func derive(password string, factors scram.KeyFactors) (scram.StoredCredentials, error) {
	if factors.Iters > maxIterations {
		return scram.StoredCredentials{}, pgerr.New(pgerr.ProgramLimitExceeded, "scram_iterations must be at most %d to encrypt a password", maxIterations)
	}
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil { // clients use a password that SASLprep rejects as it stands
		client, err = scram.SHA256.NewClientUnprepped("", password, "")
	}
	if err != nil {
		return scram.StoredCredentials{}, err
	}
	return client.GetStoredCredentialsWithError(factors)
}

// Parse reports whether text is a verifier, and returns its parts.
func Parse(text string) (v scram.StoredCredentials, ok bool) {
	match := layout.FindStringSubmatch(text)
	if match == nil {
		return v, false
	}
	var parts [3][]byte
	iterations, err := strconv.ParseInt(match[1], 10, 32)
	for i := 0; i < len(parts) && err == nil; i++ {
		parts[i], err = base64.StdEncoding.DecodeString(match[i+2])
	}
	v = scram.StoredCredentials{KeyFactors: scram.KeyFactors{Salt: string(parts[0]), Iters: int(iterations)}, StoredKey: parts[1], ServerKey: parts[2]}
	return v, err == nil && iterations > 0 && len(v.StoredKey) == sha256.Size && len(v.ServerKey) == sha256.Size
}

// Matches reports whether text is a verifier for a password.
func Matches(text, password string) bool {
	v, ok := Parse(text)
	if !ok {
		return false
	}
	derived, err := derive(password, v.KeyFactors)
	return err == nil && hmac.Equal(derived.StoredKey, v.StoredKey)
}

// Mock returns a verifier that no password matches. To one who lacks the secret it looks like a real
// one, as its salt is the same each time for a user.
func Mock(secret, user string) scram.StoredCredentials {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(user))
	unmatched := make([]byte, sha256.Size)
	factors := scram.KeyFactors{Salt: string(mac.Sum(nil)[:saltBytes]), Iters: DefaultIterations}
	return scram.StoredCredentials{KeyFactors: factors, StoredKey: unmatched, ServerKey: unmatched}
}
