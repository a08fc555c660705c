// Package child runs a command in this process's place, as far as a parent can: with its standard
// streams and its signals, and with the exit status that a shell would report.
//
// Invariants:
//   - A signal that this process ignores stays ignored for the command.
package child

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
)

// Exit statuses, as in a shell.
const (
	notExecutable = 126
	notFound      = 127
	killedBy      = 128 // plus the signal's number
)

// Run returns once the command has ended. There is an error only if it could not start.
func Run(args, environment []string) (status int, err error) {
	command := exec.Command(args[0], args[1:]...)
	if errors.Is(command.Err, exec.ErrDot) { // the user's PATH has ".", and their shell would obey it
		command.Err = nil
	}
	command.Env, command.Stdin, command.Stdout, command.Stderr = environment, os.Stdin, os.Stdout, os.Stderr
	command.SysProcAttr = diesWithParent()
	runtime.LockOSThread() // the parent, to Linux, is the thread
	defer runtime.UnlockOSThread()

	signals := make(chan os.Signal, len(caught))
	for _, s := range caught {
		if !signal.Ignored(s) { // as under nohup; catching it would undo that for the command
			signal.Notify(signals, s)
		}
	}
	defer close(signals)
	defer signal.Stop(signals)
	switch err := command.Start(); {
	case errors.Is(err, exec.ErrNotFound):
		return notFound, fmt.Errorf("%s: command not found", args[0])
	case errors.Is(err, fs.ErrNotExist):
		return notFound, err
	case err != nil:
		return notExecutable, err
	}
	go func() {
		for s := range signals {
			if !reachesChild(s) {
				_ = command.Process.Signal(s) // it may just have ended
			}
		}
	}()
	_ = command.Wait() // the state says all
	if wait := command.ProcessState.Sys().(syscall.WaitStatus); wait.Signaled() {
		return killedBy + int(wait.Signal()), nil
	}
	return command.ProcessState.ExitCode(), nil
}
