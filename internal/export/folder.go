package export

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/model"
)

// Body is the column that stands under the front matter, and how its text becomes Markdown.
type Body struct {
	Column   string
	Markdown func(text string) (string, error)
}

// folder writes a Markdown file a row. It lists the files that it has written in a hidden file,
// so that it overwrites and removes only its own.
type folder struct {
	root    *os.Root
	list    *os.File
	columns []model.Column
	body    Body
	// current has the listed files, with true for those that this export has written.
	current map[string]bool
	taken   map[string]bool // in lower case, since many disks ignore case
}

// NewFolder starts an export into a folder. Close removes the files of rows that an earlier export of the table had, and this one has not.
func NewFolder(dir, table string, columns []model.Column, body Body) (Writer, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("%w: choose another --out", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{root: root, columns: columns, body: body, current: map[string]bool{}, taken: map[string]bool{}}
	listName := ".sujip-" + table
	if f.list, err = root.OpenFile(listName, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	listed, err := root.ReadFile(listName)
	for name := range strings.FieldsSeq(string(listed)) {
		f.current[name] = false
	}
	return f, err
}

func (f *folder) Write(row model.Item) error {
	content, err := f.content(row)
	if err != nil {
		return fmt.Errorf("row %s: %w", row["_id"].Text, err)
	}
	name := fileName(row)
	if f.taken[strings.ToLower(name)] {
		name = strings.TrimSuffix(name, ".md") + "~" + row["_id"].Text + ".md" // no other name has a tilde
	}
	f.taken[strings.ToLower(name)] = true
	_, own := f.current[name]
	f.current[name] = true
	before, err := f.root.ReadFile(name)
	same := err == nil && bytes.Equal(before, content)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err == nil && !own && !same:
		return fmt.Errorf("%s is there already, and no export of this table wrote it: move it, or choose another --out", filepath.Join(f.root.Name(), name))
	case !own: // listed first, so that an export that is killed leaves no file that the next takes for another's
		if _, err := fmt.Fprintln(f.list, name); err != nil {
			return err
		}
	}
	if same {
		return nil // its time of change tells other programs that they need not read it again
	}
	if err := f.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return f.root.WriteFile(name, content, 0o666)
}

func (f *folder) content(row model.Item) ([]byte, error) {
	content := []byte("---\n")
	for _, column := range f.columns {
		v := row[column.Name]
		if !v.IsSet() || column.Name == f.body.Column {
			continue
		}
		written := string(v.JSON(column.Type))
		if written[0] == '"' {
			written = strconv.Quote(v.Text) // YAML has all of Go's escapes, and forbids some characters that JSON allows
		}
		content = fmt.Appendf(content, "%s: %s\n", column.Name, written)
	}
	body, err := f.body.Markdown(row[f.body.Column].Text)
	if content = append(content, "---\n"...); body != "" {
		content = fmt.Appendf(content, "\n%s\n", body)
	}
	return content, err
}

func (f *folder) Close() error {
	defer f.root.Close()
	if err := f.list.Close(); err != nil {
		return err
	}
	var kept []byte
	for _, name := range slices.Sorted(maps.Keys(f.current)) {
		if f.current[name] {
			kept = append(append(kept, name...), '\n')
			continue
		}
		if err := f.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for dir := path.Dir(name); dir != "." && f.root.Remove(dir) == nil; { // only an empty one goes
			dir = path.Dir(dir)
		}
	}
	list := filepath.Base(f.list.Name())
	if err := f.root.WriteFile(list+".new", kept, 0o666); err != nil {
		return err
	}
	return f.root.Rename(list+".new", list)
}
