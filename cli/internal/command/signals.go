package command

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// signalWatch turns signals into the steps of a service's life.
type signalWatch struct {
	reload    chan os.Signal
	impatient context.Context // ends at the second request to stop
	close     func()
}

func watchSignals(stop func()) signalWatch {
	reload, stops, ignored := make(chan os.Signal, 1), make(chan os.Signal, 2), make(chan os.Signal, 1)
	signal.Notify(reload, syscall.SIGHUP)
	signal.Notify(stops, os.Interrupt, syscall.SIGTERM)
	// A log whose reader has left must not kill the process and leave a dead mount.
	// signal.Ignore would pass to the programs of providers.
	signal.Notify(ignored, syscall.SIGPIPE)
	impatient, giveUp := context.WithCancel(context.Background())
	go func() {
		for _, step := range []func(){stop, giveUp} {
			select {
			case <-stops:
				step()
			case <-impatient.Done():
			}
		}
	}()
	return signalWatch{reload, impatient, func() {
		signal.Stop(reload)
		signal.Stop(stops)
		signal.Stop(ignored)
		giveUp()
	}}
}
