package command

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("sleep", 1, "", sleep)
	define("timeout", statusOwnFailure, "s|signal= k|kill-after= preserve-status foreground +", timeout)
}

// statusOwnFailure is for a command that runs another, and fails by itself.
const statusOwnFailure = 125

func parseDuration(text string) (time.Duration, error) {
	number, unit := text, time.Second
	for suffix, length := range map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour} {
		if rest, ok := strings.CutSuffix(text, suffix); ok {
			number, unit = rest, length
		}
	}
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || !(n >= 0) {
		return 0, fmt.Errorf("invalid time interval '%s'", text)
	}
	return time.Duration(min(n*float64(unit), math.MaxInt64/2)), nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func sleep(p *proc.Proc, f flags.Set) error {
	for _, operand := range f.Operands {
		d, err := parseDuration(operand)
		if err == nil {
			err = pause(p.Ctx, d)
		}
		if err != nil {
			return err
		}
	}
	return f.Need(1, -1)
}

// timeout needs no second signal, so -k and --foreground have nothing to do.
func timeout(p *proc.Proc, f flags.Set) error {
	if err := f.Need(2, -1); err != nil {
		return err
	}
	d, err := parseDuration(f.Operands[0])
	if err != nil {
		return err
	}
	signal := f.Value("s", "TERM")
	if !proc.IsFatalSignal(signal) {
		return fmt.Errorf("unsupported signal '%s'", signal)
	}
	ctx := p.Ctx
	if d > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, d)
		defer cancel()
	}
	p.Status = p.Shell.Spawn(ctx, proc.Child{Args: f.Operands[1:]})
	const statusKilled = 137
	switch {
	case ctx.Err() == nil || p.Status != proc.StatusTerminated:
	case signal == "9" || strings.HasSuffix(signal, "KILL"):
		p.Status = statusKilled
	case !f.Has("preserve-status"):
		p.Status = proc.StatusTimedOut
	}
	return nil
}
