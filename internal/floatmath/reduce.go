package floatmath

import (
	"math/big"
	"sync"
)

// reductionBits keeps a pair's worth of the fraction of any float64 divided by π/2.
const reductionBits = 1280

// preciseHalfPi is 8 atan(1/5) - 2 atan(1/239), by Machin's formula.
var preciseHalfPi = sync.OnceValue(func() *big.Float {
	sum := new(big.Int)
	for _, part := range []struct{ factor, inverse int64 }{{8, 5}, {-2, 239}} {
		power := new(big.Int).Lsh(big.NewInt(part.factor), reductionBits)
		power.Quo(power, big.NewInt(part.inverse))
		for n := int64(1); power.Sign() != 0; n += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(n)))
			power.Quo(power, big.NewInt(-part.inverse*part.inverse))
		}
	}
	halfPi := new(big.Float).SetInt(sum)
	return halfPi.SetMantExp(halfPi, -reductionBits)
})

// reduceHuge returns the finite x as rest + quarterTurns × π/2, with the turns taken modulo 4.
func reduceHuge(x float64) (rest pair, quarterTurns int) {
	turns := new(big.Float).SetPrec(reductionBits).Quo(big.NewFloat(x), preciseHalfPi())
	nearest, _ := new(big.Float).Add(turns, big.NewFloat(0.5*float64(turns.Sign()))).Int(nil)
	angle := turns.Mul(turns.Sub(turns, new(big.Float).SetInt(nearest)), preciseHalfPi())
	rest.hi, _ = angle.Float64()
	rest.lo, _ = angle.Sub(angle, big.NewFloat(rest.hi)).Float64()
	return rest, int(nearest.And(nearest, big.NewInt(3)).Int64())
}
