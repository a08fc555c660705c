package child

import (
	"os"
	"syscall"
)

var caught = []os.Signal{os.Interrupt, syscall.SIGTERM}

// reachesChild is always true, since a console sends its events to every process that it has.
func reachesChild(os.Signal) bool { return true }
