package config

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files.

	"sujip/internal/condition"
	"sujip/internal/html/schemaorg"
)

// parser reads the text of one value. Its error completes a sentence that starts with that text.
type parser func(text string) (reflect.Value, error)

func parserOf[T any](parse func(string) (T, error)) parser {
	return func(text string) (reflect.Value, error) {
		value, err := parse(text)
		return reflect.ValueOf(value), err
	}
}

// scalarParser returns nil for a type that is not written as a single value.
func scalarParser(t reflect.Type) parser {
	switch t {
	case reflect.TypeFor[time.Duration]():
		return parserOf(parseDuration)
	case reflect.TypeFor[Delay]():
		return parserOf(parseDelay)
	case reflect.TypeFor[Size]():
		return parserOf(parseSize)
	case reflect.TypeFor[PageStep]():
		return parserOf(parsePageStep)
	case reflect.TypeFor[Window]():
		return parserOf(parseWindow)
	case reflect.TypeFor[netip.Prefix]():
		return parserOf(parsePrefix)
	case reflect.TypeFor[*time.Location]():
		return parserOf(parseZone)
	case reflect.TypeFor[*regexp.Regexp]():
		return parserOf(parseRegex)
	case reflect.TypeFor[*condition.Expr]():
		return parserOf(parseExpr)
	case reflect.TypeFor[schemaorg.Path]():
		return parserOf(schemaorg.ParsePath)
	}
	switch t.Kind() {
	case reflect.String:
		return parserOf(func(text string) (string, error) { return text, nil })
	case reflect.Bool:
		return parserOf(parseBool)
	case reflect.Int:
		return parserOf(parseInt)
	default:
		return nil
	}
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	default:
		return false, errors.New("is not true or false")
	}
}

func parseInt(text string) (int, error) {
	number, err := strconv.ParseInt(strings.ReplaceAll(strings.TrimSpace(text), "_", ""), 10, 32)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("is beyond ±%d", math.MaxInt32)
	}
	if err != nil {
		return 0, errors.New("is not a whole number")
	}
	return int(number), nil
}

// parseDuration reads Go's durations, with days in front: 1d12h.
func parseDuration(text string) (time.Duration, error) {
	const century = 36500 * 24 * time.Hour
	wrong := errors.New("is not a duration such as 500ms, 30s, 5m, 2h or 7d")
	text = strings.ReplaceAll(text, " ", "")
	var total time.Duration
	if days, rest, found := strings.Cut(text, "d"); found {
		hours, err := time.ParseDuration(days + "h")
		if err != nil || strings.Trim(days, "0123456789.") != "" || hours > century/24 {
			return 0, wrong
		}
		if total, text = 24*hours, rest; rest == "" {
			return total, nil
		}
	}
	rest, err := time.ParseDuration(text)
	if err != nil || rest < 0 || rest > century {
		return 0, wrong
	}
	return total + rest, nil
}

func parseDelay(text string) (Delay, error) {
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		to = from
	}
	least, errFrom := parseDuration(from)
	most, errTo := parseDuration(to)
	switch {
	case errFrom != nil || errTo != nil:
		return Delay{}, errors.New("is not a duration such as 1s, or a range such as 2s..4s")
	case least > most:
		return Delay{}, errors.New("starts above its end: put the shorter time first")
	default:
		return Delay{Min: least, Max: most}, nil
	}
}

func parseSize(text string) (Size, error) {
	const largest = 1 << 40
	text = strings.ToUpper(strings.TrimSpace(text))
	digits := strings.TrimRight(text, " KMGIB")
	units := map[string]float64{
		"": 1, "B": 1,
		"K": 1 << 10, "KB": 1 << 10, "KIB": 1 << 10,
		"M": 1 << 20, "MB": 1 << 20, "MIB": 1 << 20,
		"G": 1 << 30, "GB": 1 << 30, "GIB": 1 << 30,
	}
	number, err := strconv.ParseFloat(digits, 64)
	if size := number * units[strings.TrimSpace(text[len(digits):])]; err == nil && size >= 1 && size <= largest {
		return Size(size), nil
	}
	return 0, errors.New("is not a size such as 512KB or 10MB")
}

func parseWindow(text string) (Window, error) {
	if text == "month" {
		return Window{Month: true}, nil
	}
	digits, found := strings.CutSuffix(text, "d")
	days, err := strconv.ParseUint(digits, 10, 16)
	if !found || err != nil {
		return Window{}, errors.New("is not a number of days such as 30d, or month")
	}
	return Window{Days: int(days)}, nil
}

func parsePrefix(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen()), nil
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return prefix, errors.New("is not an address, or a CIDR such as 10.0.0.0/8")
	}
	return prefix.Masked(), nil
}

func parseZone(text string) (*time.Location, error) {
	zone, err := time.LoadLocation(text)
	if err != nil {
		return nil, errors.New("is not an IANA time zone such as Asia/Seoul or UTC")
	}
	return zone, nil
}

func parseRegex(text string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("is not a regular expression in RE2 syntax, which has no look-around: %s",
			strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return pattern, nil
}
