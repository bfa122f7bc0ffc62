package command

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

var healthCommand = command{
	name: "health", synopsis: "[--addr HOST:PORT] [flags]",
	summary:  "Ask a server whether it is up; the exit code tells",
	examples: []string{"health", "health --addr https://fs.example.com", "health --addr :8443 --tls-cert cert.pem"},
	declare: func(flags *pflag.FlagSet) action {
		addr, certFile := defaultAddr, ""
		textFlag(flags, &addr, "addr", "HOST:PORT", "the server's address, or its URL")
		textFlag(flags, &certFile, "tls-cert", kindFile, "use HTTPS, and trust this PEM certificate")
		timeout := flags.Duration("timeout", 5*time.Second, "how long to wait")
		return func(ctx context.Context, call invocation) error {
			target, err := healthURL(addr, certFile != "")
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(ctx, *timeout)
			defer cancel()
			if err := checkHealth(ctx, target, certFile); err != nil {
				return err
			}
			fmt.Fprintln(call.Out, "ok")
			return nil
		}
	},
}

func healthURL(addr string, secure bool) (*url.URL, error) {
	if !strings.Contains(addr, "://") {
		scheme := "http://"
		if secure {
			scheme = "https://"
		}
		if host, port, err := net.SplitHostPort(addr); err == nil {
			addr = scheme + reachable(host, port)
		}
	}
	target, err := url.Parse(addr)
	if err != nil || target.Host == "" {
		return nil, usagef("write --addr like %s or https://fs.example.com", defaultAddr)
	}
	// The websocket command announces itself as ws:// or wss://.
	target.Scheme, target.User = strings.Replace(target.Scheme, "ws", "http", 1), nil
	return target.JoinPath("healthz"), nil
}

func checkHealth(ctx context.Context, target *url.URL, certFile string) error {
	transport := &http.Transport{DisableKeepAlives: true}
	if certFile != "" {
		pem, err := os.ReadFile(certFile)
		if err != nil {
			return err
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("%s holds no PEM certificate", certFile)
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	// No redirect is followed: a login page that answers 200 is not our server.
	response, err := transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("%s does not answer: %w", target, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", target, response.Status)
	}
	return nil
}
