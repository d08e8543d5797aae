package config

import (
	"slices"
	"strings"

	"sujip/internal/model"
)

// fileType is the type that is written for a download. No column has it.
const fileType model.Type = "file"

// Downloads is where the fields of `type: file` are saved.
type Downloads struct {
	URL      string `yaml:"url" need:"true" doc:"A folder, or s3://bucket/prefix."`
	Endpoint string `yaml:"endpoint" doc:"The server, if it is not Amazon S3."`
	Region   string `yaml:"region" doc:"The region of the bucket."`
	MaxSize  Size   `yaml:"max_size" default:"100MB" doc:"The largest file."`
}

// HasFiles reports whether a field of the source or of its children is downloaded.
func (s *Source) HasFiles() bool {
	return slices.ContainsFunc(s.Outputs, func(o Output) bool { return o.File }) ||
		slices.ContainsFunc(s.children, func(child *Child) bool { return child.Source.HasFiles() })
}

func (l *loader) checkDownloads(n *node) {
	switch files := l.config.Downloads; {
	case files == nil:
	case strings.Contains(files.URL, "://"):
		l.checkURL(n.get("url"), "s3")
	default:
		files.URL = l.config.resolve(files.URL)
	}
}

// readAsLink has a file's forms read its link, which is downloaded later.
func (t *slot) readAsLink() {
	for _, field := range t.fields() {
		for i := range field.Forms {
			field.Forms[i].Type = model.URL
		}
	}
}

// checkFile completes the output of a field of `type: file`. Its `drop_params` leave the link whole, since a server may need them.
func (l *loader) checkFile(s *Source, t *slot, output *Output) {
	output.File = true
	for _, field := range t.fields() {
		for i := range field.Forms {
			output.DropParams, field.Forms[i].DropParams = field.Forms[i].DropParams, nil
		}
	}
	switch {
	case !output.Stored:
		l.fail(t.statedAt, "a file's path must be stored: leave `store: false` out, or use `type: url`")
	case l.config.Downloads == nil:
		l.fail(t.statedAt, "needs a place for the files: add `files: {url: files}` at the top of the config")
	case s.Detail != nil && s.Detail.From == t.name:
		l.fail(t.statedAt, "the detail is fetched from %s, so it cannot be a file too: add a field `{from: %[1]s, type: file}`", t.name)
	}
}

// checkFileSource refuses files where no stage would download them.
func (l *loader) checkFileSource(s *Source, n *node) {
	if (s.External || s.Format == WholeSite) && s.HasFiles() {
		l.fail(n.at("fields"), "`type: file` does not apply to a site or an external source: use `type: url`")
	}
}

func (d digest) file(output Output) {
	if output.File {
		add(d, "file", output.Name)
		add(d, "file.drop_params", output.DropParams...)
	}
}
