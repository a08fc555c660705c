package decimal

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// awkwardInteger is made of the words that lead to wrong guesses and long carries.
func awkwardInteger(r *rand.Rand) *big.Int {
	const all = ^big.Word(0)
	words := make([]big.Word, 1+r.IntN(1+r.IntN(longWords+2)))
	for i := range words {
		words[i] = [...]big.Word{0, 1, all, all - 1, all / 2, all/2 + 1, big.Word(r.Uint64())}[r.IntN(7)]
	}
	v := new(big.Int).SetBits(words)
	return v.Mul(v, big.NewInt(int64(1-2*r.IntN(2))))
}

func TestLongDivisionAgreesWithBig(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for range 30000 {
		a, b, places := awkwardInteger(r), awkwardInteger(r), r.IntN(2)*r.IntN(140)
		if b.Sign() == 0 {
			continue
		}
		d, e := FromBig(a, 0), FromBig(b, 0)
		q, rest := new(big.Int).QuoRem(shifted(a, places), b, new(big.Int))
		require.Zero(t, d.wideQuotient(e, places, towardZero).Coefficient().Cmp(q), "%s / %s", a, b)
		if rest.Lsh(rest, 1).CmpAbs(b) >= 0 {
			q.Add(q, big.NewInt(int64(a.Sign()*b.Sign())))
		}
		require.Zero(t, d.wideQuotient(e, places, nearest).Coefficient().Cmp(q), "%s / %s", a, b)
		require.Zero(t, must(d.Mod(e)).Coefficient().Cmp(rest.Rem(a, b)), "%s mod %s", a, b)
	}
}
