package archive

import (
	"context"
	"io"
	"path"
	"slices"
	"time"

	"sujip/internal/blob"
	"sujip/internal/export"
	"sujip/internal/model"
)

const (
	manifestName = "uploaded_manifest.tsv"
	stampLayout  = "20060102-150405"
)

var contentTypes = map[string]string{"csv": "text/csv; charset=utf-8", "tsv": "text/tab-separated-values; charset=utf-8"}

// table is a CSV or TSV file on its way to the archive.
type table struct {
	name string
	file blob.Writer
	rows export.Writer
}

func (t table) commit() error {
	if err := t.rows.Close(); err != nil {
		return err
	}
	return t.file.Commit()
}

// upload writes a spooled run in each format, and then the manifest, whose being there says that the files are whole.
func upload(ctx context.Context, to blob.Store, formats []string, spooled io.Reader) error {
	var folder string
	var tables []table
	defer func() {
		for _, t := range tables {
			t.file.Discard()
		}
	}()
	create := func(name, format string, columns []model.Column) error {
		file, err := to.Create(ctx, path.Join(folder, name), contentTypes[format])
		if err != nil {
			return err
		}
		rows, err := export.NewWriter(file, format, columns)
		tables = append(tables, table{name, file, rows})
		return err
	}
	if formats = slices.Compact(slices.Sorted(slices.Values(formats))); len(formats) == 0 {
		formats = []string{"csv"}
	}
	err := readSpooled(spooled, func(head spoolHead) (_ func(model.Item) error, err error) {
		folder, err = freeFolder(ctx, to, head)
		for i := 0; i < len(formats) && err == nil; i++ {
			err = create(head.Source+"."+formats[i], formats[i], head.Columns)
		}
		return func(item model.Item) error {
			err := ctx.Err()
			for i := 0; i < len(tables) && err == nil; i++ {
				err = tables[i].rows.Write(item)
			}
			return err
		}, err
	})
	if err == nil {
		err = create(manifestName, "tsv", []model.Column{
			{Name: "file_name", Type: model.Text}, {Name: "object_url", Type: model.URL}, {Name: "uploaded_at", Type: model.DateTime}})
	}
	if err != nil {
		return err
	}
	manifest := tables[len(formats)]
	for _, t := range tables[:len(formats)] {
		if err := t.commit(); err != nil {
			return err
		}
		if err := manifest.rows.Write(model.Item{"file_name": model.Of(t.name), "object_url": model.Of(to.URL(path.Join(folder, t.name))),
			"uploaded_at": model.Of(time.Now().UTC().Format(time.RFC3339))}); err != nil {
			return err
		}
	}
	return manifest.commit()
}

// freeFolder passes over a run that started in the same second. A folder with no manifest is an earlier try's, and is used again.
func freeFolder(ctx context.Context, in blob.Store, head spoolHead) (string, error) {
	for at := head.Started.UTC(); ; at = at.Add(time.Second) {
		folder := path.Join(head.Source, at.Format(stampLayout))
		if taken, err := in.Exists(ctx, path.Join(folder, manifestName)); !taken {
			return folder, err
		}
	}
}
