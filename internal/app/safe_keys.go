package app

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sujip/internal/edit"
)

// allowed is the keys that a caller may write in one mapping of a source, each with those of its own value.
// The key "*" stands for any name. A list is judged entry by entry, and a value with no keys of its own may hold none.
type allowed map[string]allowed

func keys(plain string, nested allowed) allowed {
	all := allowed{}
	for name := range strings.FieldsSeq(plain) {
		all[name] = nil
	}
	maps.Copy(all, nested)
	return all
}

// safeKeys lists what only reads public pages. Whatever it does not name is refused, so a key that is new to the config stays
// out until someone has judged that it runs no program or SQL, names no file or service, and loosens no rule.
func safeKeys() allowed {
	names, data := allowed{"*": nil}, allowed{}
	data["*"] = data
	fields := allowed{"*": keys(`select column label schema value from auto strip_tags regex case template type expr year all
		required may_be_empty may_vary drop_params store redact`, allowed{"replace": names, "map": names})}
	pages := keys("start step max first next cursor click total", nil)
	browser := keys("wait frame", allowed{"steps": keys("click times scroll fill text wait goto", nil)})
	children := allowed{"*": keys("items key mode may_vary", allowed{"fields": fields})}
	return keys(`name table method format json_in html_in sheet encoding locale timezone items key mode
		schedule after catch_up timeout run_retries evidence notify`, allowed{
		"url": keys("url", allowed{"set": names}), "each": names, "headers": names, "form": names, "json": data, "browser": browser,
		"fields": fields, "pages": pages, "children": children, "keep": names,
		"via":    keys("items format json_in browser may_vary", allowed{"fields": fields, "pages": pages}),
		"detail": keys("from format json_in html_in frame posting required", allowed{"browser": browser, "fields": fields, "children": children}),
		"site":   keys("include exclude max_depth max_pages", nil),
		"since":  keys("field within", nil), "expect": keys("min_items may_vary", nil), "terms": keys("url reviewed allowed", nil),
	})
}

// maxNesting bounds a JSON body's depth.
const maxNesting = 32

// safeValue returns JSON as a value of the config, or an InputError that names the first key which may not be written.
// The path leads to the value.
func safeValue(data gjson.Result, may allowed, path []string) (edit.Value, error) {
	switch at := strings.Join(path, "."); {
	case len(path) > maxNesting:
		return nil, Invalidf("%.100s is nested over %d levels deep", at, maxNesting)
	case data.IsObject():
		mapping, err := safeMap(data, may, path)
		if err == nil && len(mapping) == 0 {
			return edit.Raw("{}"), nil
		} else if at == "fields" || at == "detail" || at == "detail.fields" {
			return edit.Block(mapping), err
		}
		return mapping, err
	case data.IsArray():
		var entries edit.Lines
		for _, entry := range data.Array() {
			value, err := safeValue(entry, may, append(slices.Clip(path), "[]"))
			if err != nil {
				return nil, err
			}
			entries = append(entries, value)
		}
		if len(entries) == 0 {
			return edit.Raw("[]"), nil
		}
		return entries, nil
	case data.Type != gjson.String:
		return edit.Raw(data.Raw), nil
	case strings.Contains(data.Str, "${"):
		return nil, Invalidf("%.100s holds a variable, which only the config's file may", at)
	case data.Str == "file" && path[len(path)-1] == "type" && slices.Contains(path, "fields"):
		return nil, Invalidf("%.100s would download files, which only the config's file may ask for", at)
	case data.Str == "":
		return edit.Raw(`""`), nil
	}
	return edit.Text(data.Str), nil
}

func safeMap(data gjson.Result, may allowed, path []string) (mapping edit.Map, err error) {
	seen := map[string]bool{}
	for key, member := range data.ForEach {
		name := key.Str
		path := append(slices.Clip(path), name)
		inner, named := may[name]
		others, anyName := may["*"]
		switch at := strings.Join(path, "."); {
		case !named && !anyName, name == "", name == "<<", strings.Contains(name, "${"):
			return nil, Invalidf("`%.100s` is no key that can be set here: see docs/api.md, or write it in the config's file", cmp.Or(at, `""`))
		case seen[name]:
			return nil, Invalidf("`%.100s` is given twice", at)
		case !named:
			inner = others
		}
		value, err := safeValue(member, inner, path)
		if err != nil {
			return nil, err
		}
		seen[name] = true
		mapping.Add(name, value)
	}
	return mapping, nil
}
