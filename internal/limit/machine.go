package limit

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// defaultMemory leaves a tenth of what the process may have to its code, the C parser and the system.
func defaultMemory() int {
	least := min(addressSpace(), math.MaxInt)
	for _, provider := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if bytes, err := provider(); err == nil {
			least = min(least, bytes)
		}
	}
	return int(least/10*9) >> 20 << 20
}
