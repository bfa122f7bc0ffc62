package command

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("date", 1, "d|date= r|reference= u|utc|universal I|iso-8601? R|rfc-email rfc-3339=", date)
}

// chosenTime is the time that -d and -r give, or the present.
func chosenTime(p *proc.Proc, f flags.Set) (time.Time, error) {
	when := time.Now().UTC()
	if f.Has("r") {
		n, err := lookup(p, f.Value("r", ""), true)
		if err != nil {
			return when, err
		}
		when = n.info.ModTime.UTC()
	}
	if !f.Has("d") {
		return when, nil
	}
	return parseDate(f.Value("d", ""), when)
}

var (
	offsetAtEnd = regexp.MustCompile(`(?i)(?:^|\s)(?:(?:([-+]?)\s?([0-9]{1,9})\s*|(next|last)\s+)?(sec|second|min|minute|hour|day|week|month|year)s?(\s+ago)?|(now|today|yesterday|tomorrow))$`)
	dateLayouts = []string{
		time.DateOnly, "2006/01/02", "20060102", "01/02/2006", "Jan 2 2006", "Jan 2, 2006", "January 2 2006", "January 2, 2006", "2 Jan 2006",
		"2 January 2006", "Mon, 2 Jan 2006",
	}
)

// parseDate reads @seconds, or a date and time followed by offsets such as "2 days ago".
func parseDate(text string, now time.Time) (time.Time, error) {
	invalid := fmt.Errorf("invalid date '%s'", text)
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "@") {
		whole, fraction, _ := strings.Cut(text[1:], ".")
		seconds, errWhole := strconv.ParseInt(whole, 10, 48)
		nanos, errFraction := strconv.ParseInt((fraction + "000000000")[:9], 10, 64)
		if errWhole != nil || errFraction != nil {
			return now, invalid
		}
		return time.Unix(seconds, nanos).UTC(), nil
	}
	if m := offsetAtEnd.FindStringSubmatch(strings.ToLower(text)); m != nil && len(text) < 256 {
		n, _ := strconv.Atoi(m[1] + cmp.Or(m[2], "1"))
		if m[3] == "last" || m[5] != "" {
			n = -n
		}
		t, err := parseDate(cmp.Or(text[:len(text)-len(m[0])], "@"+format.Time(now, "%s.%N")), now)
		if err != nil {
			return now, invalid
		}
		unit := m[4] + m[6]
		days := map[string]int{"day": n, "week": 7 * n, "yesterday": -1, "tomorrow": 1}[unit]
		months := map[string]int{"month": n, "year": 12 * n}[unit]
		seconds := map[string]int64{"sec": 1, "min": 60, "hou": 3600}[unit[:3]] * int64(n)
		return time.Unix(t.AddDate(0, months, days).Unix()+seconds, int64(t.Nanosecond())).UTC(), nil
	}
	layouts := []string{"Mon Jan _2 15:04:05 UTC 2006"}
	for _, day := range dateLayouts {
		for _, clock := range []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", " Z07:00", " Z0700", " UTC", " GMT"} {
				layouts = append(layouts, day+clock+zone)
			}
		}
	}
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return t.UTC(), nil
		}
	}
	return now, invalid
}

// date knows only UTC: other zones are files of the host.
func date(p *proc.Proc, f flags.Set) error {
	if zone := p.Shell.Getenv("TZ"); !f.Has("u") && !slices.Contains([]string{"", "UTC", "UTC0", "Etc/UTC"}, zone) {
		return fmt.Errorf("unsupported time zone '%s'; only UTC is known", zone)
	}
	when, err := chosenTime(p, f)
	if err := cmp.Or(err, f.Need(0, 1)); err != nil {
		return err
	}
	layout := "%a %b %e %H:%M:%S UTC %Y"
	switch style := f.Last("I", "rfc-3339", "R"); {
	case len(f.Operands) == 1:
		var ok bool
		if layout, ok = strings.CutPrefix(f.Operands[0], "+"); !ok {
			return fmt.Errorf("invalid date '%s'; a format starts with +", layout)
		}
	case style == "R":
		layout = "%a, %d %b %Y %H:%M:%S %z"
	case style != "":
		precision := cmp.Or(f.Value(style, ""), "date")
		layout = map[byte]string{'d': "%F", 'h': "%FT%H%:z", 'm': "%FT%R%:z", 's': "%FT%T%:z", 'n': "%FT%T,%N%:z"}[precision[0]]
		if layout == "" {
			return fmt.Errorf("invalid argument '%s' for %s", precision, flags.Spell(style))
		}
		if style != "I" {
			layout = strings.NewReplacer("FT", "F ", ",", ".").Replace(layout)
		}
	}
	p.Print(format.Time(when, layout), "\n")
	return nil
}
