package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/wire"
)

// configuration is what the flags ask of the server's settings, and of how clients reach it.
type configuration struct {
	options                []string
	certificate, key       string
	socketDirectory        string
	requireTLS, trustLocal bool
}

func (c *configuration) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&c.options, "set", "c", nil, "`NAME=VALUE` gives a setting its value for the server; may be repeated")
	flags.StringVar(&c.certificate, "tls-cert", "", "PEM `FILE` of the server's certificate and its chain; turns TLS on")
	flags.StringVar(&c.key, "tls-key", "", "PEM `FILE` of the certificate's private key")
	flags.BoolVar(&c.requireTLS, "require-tls", false, "refuse clients over TCP that do not use TLS")
	flags.StringVar(&c.socketDirectory, "socket-dir", "", "also listen on a Unix socket in `DIR`")
	flags.BoolVar(&c.trustLocal, "trust-local", false, "ask no password of clients on a Unix socket or a loopback address")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
}

// configure gives the engine its settings. Other flags are short for some, and -c overrides them.
// It returns the address to listen on.
func (c *configuration) configure(engine *exec.Engine, address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", fmt.Errorf("--listen needs HOST:PORT: %w", err)
	}
	options := []string{"listen_addresses=" + cmp.Or(host, "*"), "port=" + port, "unix_socket_directories=" + c.socketDirectory}
	if c.certificate != "" {
		options = append(options, "ssl=on", "ssl_cert_file="+c.certificate, "ssl_key_file="+c.key)
	}
	if c.requireTLS {
		options = append(options, "pgflat.require_ssl=on")
	}
	var assignments []settings.Assignment
	for _, option := range slices.Concat(options, c.options) {
		assignment, err := settings.ParseOption(option)
		if err != nil {
			return "", err
		}
		assignments = append(assignments, assignment)
	}
	if err := engine.Configure(assignments...); err != nil {
		return "", err
	}
	if host = engine.Settings().Text("listen_addresses"); host == "" || strings.Contains(host, ",") {
		return "", errors.New("listen_addresses must be one host, or * for all")
	}
	return net.JoinHostPort(strings.TrimPrefix(host, "*"), engine.Settings().Text("port")), nil
}

// open readies the server for clients, and returns tcp with the Unix sockets for its port.
func (c *configuration) open(server *wire.Server, tcp net.Listener) (listeners []net.Listener, err error) {
	port := tcp.Addr().(*net.TCPAddr).Port
	if err := server.Engine.Configure(settings.Assignment{Name: "port", Value: strconv.Itoa(port)}); err != nil {
		return nil, err
	}
	server.TrustLocal = c.trustLocal
	if server.TLS, err = wire.LoadTLS(server.Engine.Settings()); err != nil {
		return nil, err
	}
	listeners = append(listeners, tcp)
	directories := server.Engine.Settings().Text("unix_socket_directories")
	for directory := range strings.FieldsFuncSeq(directories, func(r rune) bool { return r == ',' }) {
		listener, err := wire.ListenUnix(strings.TrimSpace(directory), port)
		if err != nil {
			for _, opened := range listeners[1:] {
				_ = opened.Close()
			}
			return nil, err
		}
		listeners = append(listeners, listener)
	}
	return listeners, nil
}
