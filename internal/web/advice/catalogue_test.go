package advice

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Any text in the folders and files of speaking may reach a run's problems. Those of failing are mostly
// word lists and SQL, so only their errors count.
const (
	speaking = "archive blob collect extract fetch ingest model sheet site stream verdict app/crawl.go app/crawler.go app/replay.go app/monitor.go app/repair.go infer/repair_check.go " +
		"store/errors.go store/dialect.go store/prepare.go store/shape.go store/narrowed.go html/dom/binary.go value/value.go"
	failing = "html infer loosejson service store value config/columns.go config/each.go config/fill.go"
)

const unknown = "\x00" // a value that only a run knows

var (
	verb    = regexp.MustCompile(`%(\[\d\])?[-+#.\d]*[a-zA-Z]`)
	fact    = regexp.MustCompile(`\{(source|field|seen|why|count|of|usual|names|examples|pairs)\}`)
	code    = regexp.MustCompile("`[^`]*`")
	prose   = regexp.MustCompile(`(^|[ (])[A-Za-z][a-z]+,? [\w\x00(]|[\w\x00)],? [a-z]{2,}($|[ ,.)])`)
	program = regexp.MustCompile(`\b(SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|WHERE|FROM)\b.* |redis\.call|=>|\(\?[is:]`)
	// makesError and saysNothing match the names of functions.
	makesError  = regexp.MustCompile(`^(New|Errorf|Faultf|Sprintf|note|invalid\w*)$`)
	saysNothing = regexp.MustCompile(`^(Debug|Info|Warn|Error|Log\w*|panic|MustCompile|MustParse|Contains\w*|HasPrefix|HasSuffix|Cut\w*|Fields|FieldsSeq|Trim\w*|Set|NewScript)$`)
)

// scanner gathers the clauses in one package's code.
type scanner struct {
	constants map[string]ast.Expr
	found     map[string]string // the file of each clause
	file      string
}

// text returns what an expression comes to, with unknown for each part that is not constant.
func (s *scanner) text(e ast.Expr, others *[]ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil && e.Kind == token.STRING {
			return text
		}
	case *ast.Ident:
		if value := s.constants[e.Name]; value != nil {
			return s.text(value, others)
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			return s.text(e.X, others) + s.text(e.Y, others)
		}
	}
	*others = append(*others, e)
	return unknown
}

func (s *scanner) scan(root ast.Node, counts bool) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ImportSpec, *ast.Field:
			return false
		case *ast.GenDecl:
			return n.Tok != token.CONST // a constant is read where it is used
		case *ast.CallExpr:
			name := ""
			if selector, ok := n.Fun.(*ast.SelectorExpr); ok {
				name = selector.Sel.Name
			} else if function, ok := n.Fun.(*ast.Ident); ok {
				name = function.Name
			}
			if !counts && makesError.MatchString(name) {
				s.scan(n, true)
				return false
			}
			return !saysNothing.MatchString(name)
		case *ast.BasicLit, *ast.BinaryExpr, *ast.Ident:
			var others []ast.Expr
			text := s.text(n.(ast.Expr), &others)
			if text == unknown {
				return true
			}
			if counts && !program.MatchString(text) {
				s.add(text)
			}
			for _, other := range others {
				s.scan(other, counts)
			}
			return false
		}
		return true
	})
}

func (s *scanner) add(text string) {
	text = strings.ReplaceAll(verb.ReplaceAllString(strings.ReplaceAll(text, "%%", "\x01"), unknown), "\x01", "%")
	if strings.Contains(s.file, "verdict") {
		text = fact.ReplaceAllString(text, unknown)
	}
	if strings.HasPrefix(text, " ") || strings.HasPrefix(text, ",") { // it is added to another text
		text = unknown + text
	}
	if strings.HasSuffix(text, " ") {
		text += unknown
	}
	for text != "" {
		var clause string
		clause, _, text = cutClause(text)
		if !prose.MatchString(code.ReplaceAllString(clause, unknown)) {
			continue
		}
		for strings.Contains(clause, unknown+unknown) {
			clause = strings.ReplaceAll(clause, unknown+unknown, unknown)
		}
		for i := 0; strings.Contains(clause, unknown); i++ {
			clause = strings.Replace(clause, unknown, "{"+strconv.Itoa(i)+"}", 1)
		}
		s.found[clause] = s.file
	}
}

// clausesInCode returns every clause that a run's problem can have, and a file that writes it.
func clausesInCode(t *testing.T) map[string]string {
	const internal = "../../"
	within := func(list, file string) bool {
		return slices.ContainsFunc(strings.Fields(list), func(path string) bool { return file == path || strings.HasPrefix(file, path+"/") })
	}
	packages := map[string]map[string]*ast.File{}
	err := filepath.WalkDir(internal, func(path string, _ fs.DirEntry, err error) error {
		file, folder := strings.TrimPrefix(filepath.ToSlash(path), internal), filepath.Dir(path)
		if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") || !within(speaking+" "+failing, file) {
			return err
		}
		if packages[folder] == nil {
			packages[folder] = map[string]*ast.File{}
		}
		packages[folder][file], err = parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]string{}
	for _, files := range packages {
		s := scanner{constants: constantsOf(files), found: found}
		for name, file := range files {
			s.file = name
			s.scan(file, within(speaking, name))
		}
	}
	return found
}

func constantsOf(files map[string]*ast.File) map[string]ast.Expr {
	constants := map[string]ast.Expr{}
	for _, file := range files {
		for n := range ast.Preorder(file) {
			if declaration, ok := n.(*ast.GenDecl); ok && declaration.Tok == token.CONST {
				for _, spec := range declaration.Specs {
					for i, value := range spec.(*ast.ValueSpec).Values {
						constants[spec.(*ast.ValueSpec).Names[i].Name] = value
					}
				}
			}
		}
	}
	return constants
}

func TestEveryClauseHasItsKorean(t *testing.T) {
	var catalogue map[string]string
	if err := json.Unmarshal(koreanFile, &catalogue); err != nil {
		t.Fatal(err)
	}
	used := clausesInCode(t)
	for _, clause := range slices.Sorted(maps.Keys(used)) {
		if _, ok := catalogue[clause]; !ok {
			t.Errorf("%s: add %q to korean.json, with an empty text if it never reaches a run's problems", used[clause], clause)
		}
	}
	sorted := func(pattern *regexp.Regexp, text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(pattern.FindAllString(text, -1))))
	}
	for english, korean := range catalogue {
		switch {
		case used[english] == "":
			t.Errorf("korean.json has %q, which nothing says", english)
		case korean == "":
		case !slices.Equal(sorted(slot(), english), sorted(slot(), korean)) || !slices.Equal(sorted(code, english), sorted(code, korean)):
			t.Errorf("%q has other values or code than %q", korean, english)
		case Korean(english) != korean:
			t.Errorf("%q becomes %q, and not %q", english, Korean(english), korean)
		}
	}
}
