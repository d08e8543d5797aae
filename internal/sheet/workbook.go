package sheet

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"path"
	"strconv"
	"strings"

	"sujip/internal/html/table"
	"sujip/internal/model"
)

// A workbook may unpack to so many times its size plus a base, and never to more than maxUnpacked.
// Its texts, styles and merged cells are held in memory, so they have limits of their own. Its sheets are streamed.
const (
	baseUnpacked, unpackedPerByte, maxUnpacked = 16 << 20, 100, 1 << 30
	maxHeld, maxEntries                        = 128 << 20, 1_000_000
)

// workbook is an opened .xlsx file (ECMA-376, part 1, section 18).
type workbook struct {
	parts    map[string]*zip.File // by name in lower case
	sheets   []worksheet
	texts    sharedTexts
	formats  []numberFormat // by the number of a cell's style
	from1904 bool
}

type worksheet struct {
	name, part string
	hidden     bool
}

// XLSX opens one sheet of a workbook: the one with that name or number, or else the first visible one that has
// the most of the wanted headings.
func XLSX(file []byte, name string, wanted []string) (*Sheet, error) {
	w, unpacked, err := openWorkbook(file)
	if err != nil {
		return nil, err
	}
	candidates, err := w.choose(name)
	if err != nil {
		return nil, err
	}
	var best *Sheet
	for _, candidate := range candidates {
		merges, err := w.merges(candidate)
		if err != nil {
			return nil, err
		}
		s, err := find(w.rows(candidate, merges), wanted)
		if err != nil {
			return nil, err
		}
		if s.Name, s.Size = candidate.name, min(unpacked, 20*len(file)); best == nil || s.Found > best.Found || best.Found == 0 && best.width() < 2 && s.width() > best.width() {
			best = s
		}
		if best.Found == len(wanted) && best.width() > 1 {
			break
		}
	}
	return best, nil
}

func (w *workbook) choose(name string) ([]worksheet, error) {
	var visible []worksheet
	var names []string
	for i, s := range w.sheets {
		if name != "" && table.Fold(s.name) == table.Fold(name) {
			return w.sheets[i : i+1], nil
		}
		if names = append(names, s.name); !s.hidden {
			visible = append(visible, s)
		}
	}
	switch number, _ := strconv.Atoi(name); {
	case number >= 1 && number <= len(visible):
		return visible[number-1 : number], nil
	case name != "":
		return nil, model.Faultf(model.Unreadable, "the workbook has no sheet %q: set `sheet` to one of %.40q", name, names[:min(len(names), 20)])
	case visible == nil:
		return nil, model.Faultf(model.Unreadable, "the workbook has no visible sheet: check the URL, or name a hidden one with `sheet`")
	}
	const mostSearched = 50
	return visible[:min(len(visible), mostSearched)], nil
}

func damaged(cause error) error {
	return model.Faultf(model.Unreadable, "the workbook is cut or damaged (%v): try again, or tell the site", cause)
}

func openWorkbook(file []byte) (w *workbook, unpacked int, err error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if archive == nil {
		return nil, 0, damaged(err)
	}
	w = &workbook{parts: map[string]*zip.File{}}
	// The zip reader refuses a part that holds more than it declares, so the declared sizes are a true bound.
	limit := min(baseUnpacked+unpackedPerByte*len(file), maxUnpacked)
	for _, part := range archive.File {
		if unpacked += int(min(part.UncompressedSize64, maxUnpacked+1)); unpacked > limit {
			return nil, 0, model.Faultf(model.TooLarge, "the workbook unpacks to over %d MB, which is the limit for a file of its size: get it as CSV, or in smaller parts", limit>>20)
		}
		w.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	const main = "xl/workbook.xml"
	if w.parts[main] == nil {
		return nil, 0, model.Faultf(model.Unreadable, "the body is a zip file, but no .xlsx workbook (.ods, .xlsb and zipped files are not read): check the URL")
	}
	targets, kinds := map[string]string{}, map[string]string{}
	err = w.eachElement("xl/_rels/workbook.xml.rels", func(e xml.StartElement) {
		target := attr(e, "Target")
		if !strings.HasPrefix(target, "/") {
			target = "xl/" + target
		}
		target = strings.ToLower(strings.TrimPrefix(path.Clean(target), "/"))
		kind := path.Base(attr(e, "Type"))
		if kinds[kind] = target; kind == "worksheet" {
			targets[attr(e, "Id")] = target
		}
	})
	err = cmp.Or(err, w.eachElement(main, func(e xml.StartElement) {
		switch e.Name.Local {
		case "workbookPr":
			w.from1904, _ = strconv.ParseBool(attr(e, "date1904"))
		case "sheet":
			if part := targets[attr(e, "id")]; part != "" { // a chart has no rows
				w.sheets = append(w.sheets, worksheet{attr(e, "name"), part, strings.HasSuffix(attr(e, "state"), "idden")})
			}
		}
	}))
	return w, unpacked, cmp.Or(err, w.readStyles(kinds["styles"]), w.readTexts(kinds["sharedStrings"]))
}

func (w *workbook) readStyles(part string) error {
	if w.parts[part] == nil {
		return nil
	}
	custom, section := map[string]numberFormat{}, ""
	return w.eachElement(part, func(e xml.StartElement) {
		switch id := attr(e, "numFmtId"); e.Name.Local {
		case "numFmts", "cellStyleXfs", "cellXfs", "dxfs":
			section = e.Name.Local
		case "numFmt":
			if section == "numFmts" {
				custom[id] = parseFormat(attr(e, "formatCode"))
			}
		case "xf":
			format, ok := custom[id]
			if !ok {
				format = builtInFormat(id)
			}
			if section == "cellXfs" {
				w.formats = append(w.formats, format)
			}
		}
	})
}

// sharedTexts holds all of a workbook's texts in one string, since a million small ones would take far more room.
type sharedTexts struct {
	all  string
	ends []uint32
}

func (t *sharedTexts) at(number string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(number))
	switch {
	case err != nil || i < 0 || i >= len(t.ends):
		return "", damaged(fmt.Errorf("a cell names the text %.20q, which is not there", number))
	case i == 0:
		return t.all[:t.ends[0]], nil
	default:
		return t.all[t.ends[i-1]:t.ends[i]], nil
	}
}

func (w *workbook) readTexts(part string) error {
	if w.parts[part] == nil {
		return nil
	}
	var all strings.Builder
	err := w.read(part, func(r *partReader) error {
		for e := range r.elements() {
			if e.Name.Local != "si" {
				continue
			}
			all.WriteString(r.richText("si"))
			if w.texts.ends = append(w.texts.ends, uint32(all.Len())); all.Len()+4*len(w.texts.ends) > maxHeld {
				return model.Faultf(model.TooLarge, "the workbook's texts come to over %d MB: get it as CSV, or in smaller parts", maxHeld>>20)
			}
		}
		return nil
	})
	w.texts.all = all.String()
	return err
}
