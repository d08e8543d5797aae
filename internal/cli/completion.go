package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"sujip/internal/config"
)

// completeCommand is what the scripts call, with the words before the cursor. It prints all that
// may come next, and the shell keeps what fits; when it prints nothing, the shell offers files.
const completeCommand = "__complete"

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish,powershell" help:"One of ${enum}."`
}

func (*completionCmd) Help() string {
	return `Completes commands, flags, sources and tables.

Examples:

    source <(sujip completion bash)
    sujip completion fish > ~/.config/fish/completions/sujip.fish`
}

func (c *completionCmd) Run(e *env) error {
	_, err := e.out.WriteString(map[string]string{
		"bash": `_sujip() {
	local word
	COMPREPLY=()
	while IFS= read -r word; do
		[[ $word == "$2"* ]] && COMPREPLY+=("$word")
	done < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
}
complete -o default -F _sujip sujip
`,
		"zsh": `#compdef sujip
_sujip() {
	local -a choices
	choices=(${(f)"$(${words[1]} __complete "${(@)words[2,CURRENT-1]}" 2>/dev/null)"})
	compadd -a choices || _files
}
if [[ ${funcstack[1]} == _sujip ]]; then _sujip "$@"; else compdef _sujip sujip; fi
`,
		"fish": `function __sujip_complete
	set -l words (commandline -opc)
	set -l choices ($words[1] __complete $words[2..] 2>/dev/null)
	if set -q choices[1]; printf '%s\n' $choices; else; __fish_complete_path (commandline -ct); end
end
complete -c sujip -f -a '(__sujip_complete)'
`,
		"powershell": `Register-ArgumentCompleter -Native -CommandName sujip -ScriptBlock {
	param($word, $command, $cursor)
	$before = @($command.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "$_" })
	& sujip __complete @before | Where-Object { $_.StartsWith($word) }
}
`}[c.Shell])
	return err
}

func complete(out io.Writer, root *kong.Node, words []string) {
	for _, choice := range choices(root, words) {
		fmt.Fprintln(out, choice)
	}
}

func choices(root *kong.Node, words []string) []string {
	node, path := root, cmp.Or(os.Getenv("SUJIP_CONFIG"), defaultConfig)
	var wanting *kong.Flag // the flag whose value comes next
	for _, word := range words {
		switch at := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word }); {
		case wanting != nil:
			if wanting.Name == "config" {
				path = word
			}
			wanting = nil
		case at >= 0:
			node = node.Children[at]
		default:
			for _, flag := range slices.Concat(node.AllFlags(false)...) {
				if !flag.IsBool() && (word == "--"+flag.Name || word == "-"+string(flag.Short)) {
					wanting = flag
				}
			}
		}
	}
	if wanting != nil {
		return valueChoices(wanting.Value, path)
	}
	var all []string
	for _, child := range node.Children {
		all = append(all, child.Name)
	}
	for _, argument := range node.Positional {
		all = append(all, valueChoices(argument, path)...)
	}
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		all = append(all, "--"+flag.Name)
	}
	return all
}

func valueChoices(value *kong.Value, configPath string) []string {
	if value.Enum != "" {
		return strings.Split(value.Enum, ",")
	}
	cfg, err := config.Load(configPath)
	if err != nil {
		return nil
	}
	var names []string
	for _, source := range cfg.Sources {
		switch value.Name {
		case "source", "exclude":
			names = append(names, source.Name)
		case "table":
			names = append(names, source.Tables()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
