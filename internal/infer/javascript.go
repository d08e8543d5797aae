package infer

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/selector"
)

// mostSteps is how many expressions are evaluated for one call.
const mostSteps = 2000

// tracer follows a page's function on paper, to see where it sends the browser. It knows strings, forms and
// `location`, by the DOM's names and jQuery's. It has no loops, and whatever else it meets is an unknown value.
type tracer struct {
	doc       *document
	functions map[string]*js.FuncDecl
	variables map[string]jsValue
	assigned  map[property]jsValue
	requests  []request
	branches  int // how many `if` statements lie around the current one
	steps     int
}

// jsValue is a known text, an element, or a global object such as `document`. The zero jsValue is unknown.
type jsValue struct {
	text    string
	known   bool
	element *node
	global  string
}

func jsText(text string) jsValue { return jsValue{text: text, known: true} }

// property is an input's value, or a form's action or method.
type property struct {
	element *node
	name    string
}

// placeholder stands for a call's argument. It has nothing that a URL would escape.
func placeholder(at int) string { return "SUJIP" + strconv.Itoa(at) + "ARGUMENT" }

// scripts returns a tracer that knows the page's functions. If the wanted one is not in the page itself,
// it is looked for in a few of the site's own script files.
func (doc *document) scripts(ctx context.Context, wanted string, fetch Fetch) *tracer {
	const mostFiles = 3
	tr := &tracer{doc: doc, functions: map[string]*js.FuncDecl{}, variables: map[string]jsValue{}, assigned: map[property]jsValue{}}
	library, likely := regexp.MustCompile(`(?i)jquery|bootstrap|swiper|slick|polyfill|vendor|[/.]min\.js`), regexp.MustCompile(`(?i)board|bbs|list`)
	var files []string
	for _, n := range doc.nodes {
		switch {
		case n.DataAtom != atom.Script:
		case n.FirstChild != nil:
			tr.declare(n.FirstChild.Data)
		case !doc.staysOnSite(doc.resolve(n.attr("src"))) || library.MatchString(n.attr("src")):
		case likely.MatchString(n.attr("src")):
			files = slices.Insert(files, 0, n.attr("src"))
		default:
			files = append(files, n.attr("src"))
		}
	}
	for _, src := range files[:min(len(files), mostFiles)] {
		if fetch == nil || tr.functions[wanted] != nil {
			break
		}
		if page, err := fetch(ctx, doc.resolve(src)); err == nil {
			tr.declare(string(page.Body))
		}
	}
	return tr
}

// declare learns a script's functions and its global variables.
func (tr *tracer) declare(script string) {
	const longest = 300 << 10
	if len(script) > longest {
		return
	}
	program, err := js.Parse(parse.NewInputString(script), js.Options{})
	if err != nil {
		return
	}
	js.Walk(functionFinder(tr.functions), program)
	for _, statement := range program.List {
		if declaration, ok := statement.(*js.VarDecl); ok {
			for _, declared := range declaration.List {
				if literal, ok := declared.Default.(*js.LiteralExpr); ok {
					tr.variables[lastName(declared.Binding)] = literalValue(literal)
				}
			}
		}
	}
}

// functionFinder files each function under the last part of its name.
type functionFinder map[string]*js.FuncDecl

func (f functionFinder) Exit(js.INode) {}

func (f functionFinder) Enter(n js.INode) js.IVisitor {
	var name string
	var body js.INode
	switch n := n.(type) {
	case *js.FuncDecl:
		if n.Name != nil {
			name, body = lastName(n.Name), n
		}
	case *js.BindingElement:
		name, body = lastName(n.Binding), n.Default
	case *js.BinaryExpr:
		name, body = lastName(n.X), n.Y
	case *js.Property:
		if n.Name != nil {
			name, body = string(n.Name.Literal.Data), n.Value
		}
	}
	switch function := body.(type) {
	case *js.FuncDecl:
		f[name] = function
	case *js.ArrowFunc:
		f[name] = &js.FuncDecl{Params: function.Params, Body: function.Body}
	}
	return f
}

func lastName(n js.INode) string {
	switch n := n.(type) {
	case *js.Var:
		return string(n.Name())
	case *js.DotExpr:
		return n.Y.String()
	default:
		return ""
	}
}

// trace returns the one request that a call makes, with placeholders for some of its arguments.
func (tr *tracer) trace(c call, open []int) request {
	args := make([]jsValue, len(c.args))
	for at, text := range c.args {
		if args[at] = jsText(text); slices.Contains(open, at) {
			args[at] = jsText(placeholder(at))
		}
	}
	tr.enter(c.name, args)
	if tr.steps > mostSteps || len(splitBy(tr.requests, request.asLink)) != 1 {
		return request{}
	}
	return tr.requests[0]
}

func (tr *tracer) enter(name string, args []jsValue) {
	function := tr.functions[name]
	if function == nil || tr.steps > mostSteps {
		return
	}
	tr.steps += mostSteps / 20 // so recursion ends soon
	outer := tr.variables
	tr.variables = maps.Clone(outer)
	for at, param := range function.Params.List {
		if tr.variables[lastName(param.Binding)] = (jsValue{}); at < len(args) {
			tr.variables[lastName(param.Binding)] = args[at]
		}
	}
	tr.run(&function.Body)
	tr.variables = outer
}

func (tr *tracer) run(statement js.IStmt) {
	switch s := statement.(type) {
	case *js.BlockStmt:
		for _, inner := range s.List {
			tr.run(inner)
		}
	case *js.ExprStmt:
		tr.evaluate(s.Value)
	case *js.ReturnStmt:
		tr.evaluate(s.Value)
	case *js.TryStmt:
		tr.run(s.Body)
	case *js.VarDecl:
		for _, declared := range s.List {
			tr.variables[lastName(declared.Binding)] = tr.evaluate(declared.Default)
		}
	case *js.IfStmt:
		tr.branches++
		tr.run(s.Body)
		tr.run(s.Else)
		tr.branches--
	}
}

func (tr *tracer) evaluate(expression js.IExpr) jsValue {
	if tr.steps++; tr.steps > mostSteps {
		return jsValue{}
	}
	switch e := expression.(type) {
	case *js.LiteralExpr:
		return literalValue(e)
	case *js.TemplateExpr:
		whole := jsText("")
		for _, part := range e.List {
			whole = join(whole, jsText(string(part.Value[1:len(part.Value)-2])), tr.evaluate(part.Expr))
		}
		return join(whole, jsText(string(e.Tail[1:len(e.Tail)-1])))
	case *js.GroupExpr:
		return tr.evaluate(e.X)
	case *js.Var:
		if v, ok := tr.variables[lastName(e)]; ok {
			return v
		}
		return tr.member(jsValue{global: "window"}, lastName(e))
	case *js.DotExpr:
		return tr.member(tr.evaluate(e.X), lastName(e))
	case *js.IndexExpr:
		return tr.member(tr.evaluate(e.X), tr.evaluate(e.Y).text)
	case *js.CallExpr:
		return tr.call(e)
	case *js.BinaryExpr:
		switch e.Op {
		case js.AddToken:
			return join(tr.evaluate(e.X), tr.evaluate(e.Y))
		case js.EqToken:
			tr.assign(e.X, tr.evaluate(e.Y))
		case js.AddEqToken:
			tr.assign(e.X, join(tr.evaluate(e.X), tr.evaluate(e.Y)))
		}
	}
	return jsValue{}
}

func literalValue(e *js.LiteralExpr) jsValue {
	if e.TokenType == js.StringToken {
		return jsText(strings.ReplaceAll(string(e.Data[1:len(e.Data)-1]), `\/`, "/"))
	}
	return jsValue{text: string(e.Data), known: js.IsNumeric(e.TokenType)}
}

func join(parts ...jsValue) jsValue {
	const longest = 4000
	whole := ""
	for _, part := range parts {
		if whole += part.text; !part.known || len(whole) > longest {
			return jsValue{}
		}
	}
	return jsText(whole)
}

// member returns what an object has under a name.
func (tr *tracer) member(of jsValue, name string) jsValue {
	switch {
	case of.element != nil && (name == "value" || name == "action"):
		return tr.get(of.element, name)
	case of.element != nil && (name == "elements" || name == "0"):
		return of
	case of.element != nil:
		return named(of.element, name)
	case of.global == "":
		return jsValue{}
	case of.global == "location" && name == "pathname":
		return jsText(tr.doc.Base.EscapedPath())
	case of.global == "location" && name == "origin":
		return jsText(tr.doc.Base.Scheme + "://" + tr.doc.Base.Host)
	case of.global == "forms" && name == "0":
		return find(tr.doc.nodes[0], "form")
	case slices.Contains([]string{"window", "self", "top", "parent", "document", "forms", "location"}, name):
		return jsValue{global: name}
	default:
		return named(tr.doc.nodes[0], name)
	}
}

// named returns the element with a name, or else with that id.
func named(within *node, name string) jsValue {
	for _, attribute := range []string{"name", "id"} {
		if at := slices.IndexFunc(within.all(), func(n *node) bool { return name != "" && n.attr(attribute) == name }); at >= 0 {
			return jsValue{element: within.all()[at]}
		}
	}
	return jsValue{}
}

func find(within *node, text string) jsValue {
	if sel, err := selector.Parse(text); err == nil {
		for match := range within.doc.search.Matches(sel, within.Node) {
			return jsValue{element: within.doc.byHTML[match]}
		}
	}
	return jsValue{}
}

func (tr *tracer) get(element *node, name string) jsValue {
	if v, ok := tr.assigned[property{element, name}]; ok {
		return v
	}
	return jsText(element.attr(name))
}

func (tr *tracer) assign(target js.IExpr, v jsValue) {
	name, owner := lastName(target), jsValue{}
	dot, isMember := target.(*js.DotExpr)
	if isMember {
		owner = tr.evaluate(dot.X)
	}
	switch {
	case name == "location", name == "href" && owner.global == "location":
		tr.navigate(v)
	case isMember:
		tr.set(owner.element, name, v)
	case tr.branches > 0:
		tr.variables[name] = jsValue{}
	default:
		tr.variables[name] = v
	}
}

// set gives an element's property a value. Under a condition, there is no telling what it ends up as.
func (tr *tracer) set(element *node, name string, v jsValue) {
	if tr.branches > 0 {
		v = jsValue{}
	}
	tr.assigned[property{element, name}] = v
}

// navigate records where the browser is sent. A way out under a condition, as to a login page, does not count
// unless it is about the item too.
func (tr *tracer) navigate(v jsValue) {
	if tr.branches == 0 || !v.known || strings.Contains(v.text, "ARGUMENT") {
		tr.requests = append(tr.requests, request{url: tr.doc.resolve(v.text)})
	}
}

func (tr *tracer) call(e *js.CallExpr) jsValue {
	args := make([]jsValue, max(2, len(e.Args.List)))
	for at, arg := range e.Args.List {
		args[at] = tr.evaluate(arg.Value)
	}
	name, owner := lastName(e.X), jsValue{global: "window"}
	if dot, ok := e.X.(*js.DotExpr); ok {
		owner = tr.evaluate(dot.X)
	}
	element := owner.element
	switch {
	case name == "encodeURIComponent", name == "encodeURI", name == "escape", name == "String", name == "$" && args[0].element != nil:
		return args[0]
	case name == "getElementById":
		return find(tr.doc.nodes[0], "#"+args[0].text)
	case element == nil && (name == "$" || name == "jQuery" || name == "querySelector"):
		return find(tr.doc.nodes[0], args[0].text)
	case owner.global == "location" && (name == "assign" || name == "replace"), owner.global == "window" && name == "open" && args[0] != jsText(""):
		tr.navigate(args[0])
	case element == nil:
		tr.enter(name, args)
	case name == "find", name == "querySelector":
		return find(element, args[0].text)
	case name == "val" && len(e.Args.List) == 0:
		return tr.get(element, "value")
	case name == "val":
		tr.set(element, "value", args[0])
	case name == "submit":
		tr.requests = append(tr.requests, tr.submit(element))
	case (name == "attr" || name == "prop" || name == "setAttribute") && len(e.Args.List) > 0:
		if len(e.Args.List) > 1 {
			tr.set(element, args[0].text, args[1])
		} else if object, ok := e.Args.List[0].Value.(*js.ObjectExpr); ok {
			for _, p := range object.List {
				if p.Name != nil {
					tr.set(element, strings.Trim(string(p.Name.Literal.Data), `'"`), tr.evaluate(p.Value))
				}
			}
		}
	}
	return owner // jQuery's calls are chained
}
