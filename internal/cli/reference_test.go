package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

var update = flag.Bool("update", false, "write the generated parts of docs/commands.md and docs/config.md")

// generatedMark divides a reference page: what is above it is written by hand.
const generatedMark = "<!-- The rest is generated: go test ./internal/cli -update -->\n"

func TestTheReferencesAreUpToDate(t *testing.T) {
	for name, generated := range map[string]string{"commands.md": commandReference(t), "config.md": configReference(t)} {
		path := filepath.Join("..", "..", "docs", name)
		page, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		written, rest, found := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), generatedMark)
		switch {
		case !found:
			t.Errorf("docs/%s lacks the line %s", name, generatedMark)
		case *update:
			if err := os.WriteFile(path, []byte(written+generatedMark+generated), 0o600); err != nil {
				t.Fatal(err)
			}
		case rest != generated:
			t.Errorf("docs/%s is out of date: run go test ./internal/cli -update", name)
		}
	}
}

// markdown keeps a help text's own characters from being read as emphasis or as tags.
func markdown(text string) string {
	return strings.NewReplacer("*", `\*`, "<", `\<`).Replace(text)
}

func commandReference(t *testing.T) string {
	root := kong.Must(&commands{}, kong.Name("sujip")).Model
	var page strings.Builder
	page.WriteString("\n## Flags of every command\n")
	writeParameters(t, &page, root.Node)
	for _, command := range root.Children {
		usage := "sujip " + command.Name
		for _, argument := range command.Positional {
			usage += " " + argumentName(argument)
		}
		fmt.Fprintf(&page, "\n## %s\n\n`%s`: %s\n", command.Name, usage, markdown(command.Help))
		for paragraph := range strings.SplitSeq(command.Detail, "\n\n") {
			switch {
			case paragraph == "" || paragraph == "Example:" || paragraph == "Examples:":
			case strings.HasPrefix(paragraph, "    "):
				fmt.Fprintf(&page, "\n```sh\n%s\n```\n", strings.ReplaceAll(paragraph[4:], "\n    ", "\n"))
			default:
				fmt.Fprintf(&page, "\n%s\n", markdown(paragraph))
			}
		}
		writeParameters(t, &page, command)
	}
	return page.String()
}

func argumentName(argument *kong.Value) string {
	name := strings.ToUpper(argument.Name)
	if argument.IsCumulative() {
		name += "..."
	}
	if !argument.Required {
		name = "[" + name + "]"
	}
	return name
}

func writeParameters(t *testing.T, page *strings.Builder, command *kong.Node) {
	var lines []string
	add := func(name, help string) {
		if help == "" {
			t.Errorf("%s of %s has no help", name, command.Name)
		}
		lines = append(lines, fmt.Sprintf("- `%s`: %s\n", name, markdown(help)))
	}
	for _, argument := range command.Positional {
		add(strings.ToUpper(argument.Name), argument.Help)
	}
	for _, option := range command.Flags {
		name, help := "--"+option.Name, option.Help
		if option.Short != 0 {
			name = fmt.Sprintf("-%c, %s", option.Short, name)
		}
		if !option.IsBool() {
			name += " " + cmp.Or(option.PlaceHolder, strings.ToUpper(option.Name))
		}
		if option.Default != "" && !strings.Contains(help, "default") {
			help += " Default `" + option.Default + "`."
		}
		add(name, help)
	}
	if len(lines) > 0 {
		page.WriteString("\n" + strings.Join(lines, ""))
	}
}
