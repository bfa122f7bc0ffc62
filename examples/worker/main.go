// Command worker answers the calls of a "subject" provider. Start as many as
// you like: they form a queue group, so each call goes to one of them.
//
//	go run ./examples/worker -url nats://host:4222
//
// It needs nothing of skills-fs, and could be written with any NATS client.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"
)

func main() {
	url := flag.String("url", "", "the NATS server (required)")
	credentials := flag.String("creds", "", "a NATS .creds file")
	flag.Parse()
	if *url == "" {
		log.Fatal("give the NATS server with -url")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := serve(ctx, *url, *credentials)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, url, credentials string) error {
	closed := make(chan struct{})
	options := []nats.Option{nats.MaxReconnects(-1), nats.ClosedHandler(func(*nats.Conn) { close(closed) })}
	if credentials != "" {
		options = append(options, nats.UserCredentials(credentials))
	}
	conn, err := nats.Connect(url, options...)
	if err != nil {
		return err
	}
	defer conn.Close()
	// Without the queue group, every worker would perform every action.
	if _, err := conn.QueueSubscribe("workers.text", "workers", answer); err != nil {
		return err
	}
	<-ctx.Done()
	// Draining answers the calls that have already come.
	if err := conn.Drain(); err != nil {
		return err
	}
	<-closed
	return nil
}

func answer(request *nats.Msg) {
	var call struct {
		Action string
		Params struct{ Text string }
	}
	reply := nats.NewMsg(request.Reply)
	fail := func(status, reason string) {
		reply.Header.Set(micro.ErrorCodeHeader, status)
		reply.Data = []byte(reason)
	}
	switch err := json.Unmarshal(request.Data, &call); {
	case err != nil:
		fail("400", err.Error())
	case call.Action != "shout":
		fail("404", "there is no action "+call.Action)
	case call.Params.Text == "":
		fail("422", `give a "text"`)
	default:
		reply.Data = []byte(strings.ToUpper(call.Params.Text) + "\n")
	}
	if err := request.RespondMsg(reply); err != nil {
		log.Print(err)
	}
}
