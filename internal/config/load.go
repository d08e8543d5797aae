package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
)

const maxFileSize = 16 << 20

// loader holds what one load has found so far.
type loader struct {
	config   *Config
	read     func(path string) ([]byte, error)
	problems Problems
	warnings Problems
	secrets  secrets
	// serviceURLs holds the entries of every `to` that are secrets.
	serviceURLs []*node

	variables map[string]bool
	forms     map[*Form]formOrigin // keyed by the forms of decoded fields

	values, textSize int
	overflowed       bool
}

// Load reads a config and the files that it includes. What is wrong with them comes back as Problems.
func Load(path string) (*Config, error) {
	began := time.Now()
	data, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missingError(path)
	}
	if err != nil {
		return nil, fmt.Errorf("read the config: %w", err)
	}
	c, err := Parse(path, data)
	if err == nil {
		c.Loaded = began
	}
	return c, err
}

type missingError string

func (e missingError) Error() string {
	return fmt.Sprintf("there is no config at %s: `sujip add URL` writes one, and -c FILE names another", string(e))
}

func (missingError) Unwrap() error { return fs.ErrNotExist }

// LoadOptional is Load, but gives the defaults if there is no such file.
func LoadOptional(path string) (*Config, error) {
	c, err := Load(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	if c, err = Parse(path, nil); err == nil {
		c.Path, c.Files, c.Warnings = "", nil, nil
	}
	return c, err
}

// Parse is Load with the main file's bytes given.
func Parse(path string, data []byte) (*Config, error) { return parse(path, data, readFile) }

// With returns the config as it would be if one of its Files held other text. The main file need not exist yet.
func (c *Config) With(file string, data []byte) (*Config, error) {
	read := func(path string) ([]byte, error) {
		if absolute, _ := filepath.Abs(path); absolute == file {
			return data, nil
		}
		return readFile(path)
	}
	main, err := read(c.Path)
	if err != nil {
		return nil, fmt.Errorf("read the config: %w", err)
	}
	return parse(c.Path, main, read)
}

func parse(path string, data []byte, read func(path string) ([]byte, error)) (*Config, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("find the config: %w", err)
	}
	c := &Config{Path: absolute, Dir: filepath.Dir(absolute), Files: []string{absolute}, credentials: map[string]Credentials{}}
	l := &loader{config: c, read: read, secrets: secrets{}, variables: map[string]bool{}, forms: map[*Form]formOrigin{}}
	root := l.parse(path, data)
	if root != nil {
		l.load(root)
	}
	c.masks = l.masks(root)
	if len(l.problems) > 0 {
		for i := range l.problems {
			l.problems[i].Message = c.Hide(l.problems[i].Message)
		}
		return nil, l.problems.tidy()
	}
	for _, warning := range l.warnings.tidy() {
		c.Warnings = append(c.Warnings, c.Hide(warning.String()))
	}
	l.identify()
	c.Variables = slices.Sorted(maps.Keys(l.variables))
	return c, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is over %d MB", path, maxFileSize>>20)
	}
	return data, err
}

func (l *loader) load(root *node) {
	if root.kind == null {
		root.kind = mapping
	}
	if root.kind != mapping {
		l.fail(root, "a config is a mapping with keys such as `contact` and `sources`")
		return
	}
	// Sources are decoded one by one, each on top of the defaults.
	defaults, written := root.get("defaults"), root.get("sources").entries()
	root.drop("defaults", "sources")
	l.decodeStruct(root, reflect.ValueOf(l.config).Elem())
	l.checkSettings(root)
	l.noteLiteralSettings(root)
	l.noteLiteralSecrets(defaults)
	defaults = l.checkDefaults(defaults)
	if l.config.DefaultFormat = HTML; defaults.get("format") != nil {
		l.config.DefaultFormat = Format(defaults.get("format").text)
	}

	var nodes []*node
	l.config.byName = map[string]*Source{}
	for _, n := range append(written, l.included(root)...) {
		if n.kind != mapping {
			l.fail(n, "a source is a mapping with keys such as `name`, `url` and `fields`")
			continue
		}
		n = withDefaults(n, defaults)
		source := &Source{Line: n.line}
		// Abs fails only without a working directory, which Parse has just used.
		source.File, _ = filepath.Abs(n.file)
		l.decodeStruct(n, reflect.ValueOf(source).Elem())
		l.checkSource(source, n)
		l.config.credentials[source.Name] = findCredentials(source, n)
		l.checkHeadersToApplies(source, n)
		l.noteLiteralSecrets(n)
		l.config.Sources, nodes = append(l.config.Sources, source), append(nodes, n)
		l.config.byName[source.Name] = source
	}
	l.checkTogether(nodes)
	l.checkFormerNames(nodes)
	l.checkChildTables(nodes)
	l.checkAfter(nodes)
}

// included returns the sources of the files that `include` names.
func (l *loader) included(root *node) []*node {
	var sources []*node
	for _, entry := range root.get("include").entries() {
		for _, file := range l.match(entry) {
			absolute, _ := filepath.Abs(file) // as in load
			if slices.Contains(l.config.Files, absolute) {
				continue
			}
			data, err := l.read(file)
			if err != nil {
				l.fail(entry, "%v", err)
				continue
			}
			l.config.Files = append(l.config.Files, absolute)
			sources = append(sources, l.parse(file, data).entries()...)
		}
	}
	return sources
}

// match returns the files of one `include` entry, named as the main file was.
func (l *loader) match(entry *node) []string {
	if entry.broken {
		return nil
	}
	dir := filepath.Dir(entry.file)
	if filepath.IsAbs(entry.text) {
		dir = ""
	}
	if !strings.ContainsAny(entry.text, "*?[") {
		return []string{filepath.Join(dir, entry.text)}
	}
	literal := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(dir)
	files, err := filepath.Glob(filepath.Join(literal, entry.text))
	if err != nil || strings.Contains(entry.text, "**") {
		l.fail(entry, "%s is not a glob such as sources/*.yaml; each * stands for one level", entry.shown())
		return nil
	}
	// As in a shell, a glob passes over hidden files, which are mostly an editor's.
	files = slices.DeleteFunc(files, func(file string) bool {
		info, err := os.Stat(file)
		return strings.HasPrefix(filepath.Base(file), ".") || err == nil && info.IsDir()
	})
	if len(files) == 0 {
		l.warn(entry, "%s matches no file", entry.shown())
	}
	return files
}

// Select returns the sources that any of the globs match and none of those in exclude does, in the config's order.
// No globs means all.
func (c *Config) Select(globs, exclude []string) ([]*Source, error) {
	if len(c.Sources) == 0 {
		return nil, errors.New("the config has no sources: `sujip add URL` writes one")
	}
	names := make([]string, len(c.Sources))
	for i, source := range c.Sources {
		names[i] = source.Name
	}
	for i, glob := range slices.Concat(globs, exclude) {
		if _, err := path.Match(glob, ""); err != nil {
			return nil, fmt.Errorf("%q is not a source's name, or a glob such as news-*", glob)
		}
		if i < len(globs) && !slices.ContainsFunc(names, func(name string) bool { return matchesAny(name, glob) }) {
			return nil, fmt.Errorf("no source matches %q; %s", glob, suggest(glob, names))
		}
	}
	var chosen []*Source
	for _, source := range c.Sources {
		if (len(globs) == 0 || matchesAny(source.Name, globs...)) && !matchesAny(source.Name, exclude...) {
			chosen = append(chosen, source)
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("--exclude leaves no source")
	}
	return chosen, nil
}

func matchesAny(name string, globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, err := path.Match(glob, name)
		return err == nil && matched
	})
}
