package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/pgflat/pgflat/wire"
	"github.com/pgflat/pgflat/wire/embedded"
)

// serverVariable makes this program a server. Its value is a setup in JSON.
const serverVariable = "PGFLAT_BENCH_SERVER"

// setup is how a server differs from one in memory that asks for a password.
type setup struct {
	Folder string
	Trust  bool
}

func (s setup) start() (*embedded.Server, error) {
	configure := func(server *wire.Server) { server.TrustLocal, server.Lingers = s.Trust, true }
	if s.Folder == "" {
		return embedded.Start(configure)
	}
	return embedded.StartIn(s.Folder, configure)
}

// serveIfAsked serves until standard input ends, if this process was started by apart.
func serveIfAsked() {
	var s setup
	if json.Unmarshal([]byte(os.Getenv(serverVariable)), &s) != nil {
		return
	}
	server, err := s.start()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(server.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
	server.Close()
	os.Exit(0)
}

// apart returns a bench like b, but whose pgflat has a process of its own, as PostgreSQL has.
func (b *bench) apart(ctx context.Context, s setup) (_ *bench, pid int, err error) {
	encoded, _ := json.Marshal(s) // cannot fail
	server := exec.CommandContext(ctx, os.Args[0])
	server.Env, server.Stderr = append(os.Environ(), serverVariable+"="+string(encoded)), os.Stderr
	in, inErr := server.StdinPipe()
	out, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr, server.Start()); err != nil {
		return nil, 0, err
	}
	separate := &bench{options: b.options, out: b.out, cleanups: []func(){func() { _, _ = in.Close(), server.Wait() }}}
	url, err := bufio.NewReader(out).ReadString('\n')
	if err == nil {
		err = separate.connect(ctx, &engine{name: "pgflat"}, strings.TrimSpace(url))
	}
	if err != nil {
		separate.close()
		return nil, 0, err
	}
	separate.engines = append(separate.engines, b.engines[1:]...)
	return separate, server.Process.Pid, nil
}
