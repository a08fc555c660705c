package main

import (
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestServeTakesSettingsAndASocket(t *testing.T) {
	setEnvironment(t, "", "secret", "")
	for flag, code := range map[string]string{"--trust-local": "", "--trust-local=false": "28P01"} {
		directory := t.TempDir()
		_, address := start(t, `127\.0\.0\.1:\d+`, "serve", "--memory", "-c", "port=0", "-c", "statement-timeout=1h", "--socket-dir", directory, flag)
		_, port, err := net.SplitHostPort(address)
		require.NoError(t, err)
		for _, host := range []string{directory, "127.0.0.1"} {
			url := "user=postgres host=" + host + " port=" + port
			shown, err := ask(url+" password=secret", "SELECT current_setting('port') || ' ' || current_setting('statement_timeout')")
			require.NoError(t, err)
			require.Equal(t, port+" 1h", shown)
			if _, err = ask(url+" password=wrong", "SELECT 'in'"); code == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, code)
			}
		}
	}
}

func TestServeRefusesABadConfiguration(t *testing.T) {
	setEnvironment(t, "", "", "")
	for args, want := range map[string]string{
		"-c nothing=1":                    "unrecognized configuration parameter",
		"-c work_mem":                     "requires a value",
		"-c block_size=1":                 "cannot be changed",
		"-c max_connections=3":            "must be less than",
		"-c listen_addresses=*":           "set POSTGRES_PASSWORD",
		"--require-tls":                   "without a certificate",
		"--tls-cert none":                 "tls-key",
		"--tls-cert none --tls-key other": "loading the TLS certificate",
	} {
		_, err := run(t, strings.Fields("serve --memory --listen 127.0.0.1:0 "+args)...)
		require.ErrorContains(t, err, want, args)
	}
}
