package cli

import (
	"fmt"
	"strconv"
	"strings"

	"sujip/internal/collect"
	"sujip/internal/model"
)

// stepLines shows a value after each step of the fields that have some.
func stepLines(trial *collect.Trial) []string {
	var lines []string
	for _, output := range trial.Source.Outputs {
		for _, steps := range trial.Steps[output.Name] {
			parts := make([]string, len(steps))
			for i, step := range steps {
				parts[i] = step.Name + " " + stepValue(step.Value)
			}
			lines = append(lines, fmt.Sprintf("steps of `%s`: %s", output.Name, strings.Join(parts, " → ")))
		}
	}
	return lines
}

func stepValue(v model.Value) string {
	const longest = 60
	switch letters := []rune(v.Text); {
	case v.State == model.Invalid:
		return "invalid"
	case !v.IsSet():
		return "null"
	case len(letters) > longest:
		return strconv.Quote(string(letters[:longest]) + "…")
	default:
		return strconv.Quote(v.Text)
	}
}
