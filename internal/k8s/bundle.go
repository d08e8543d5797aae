package k8s

import (
	"encoding/base64"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"sujip/internal/config"
	"sujip/internal/model"
)

const (
	mountPath = "/etc/sujip"
	// mapLimit is Kubernetes' for a ConfigMap. applyLimit is half of that for annotations, in which `kubectl apply` keeps an escaped copy.
	mapLimit   = 1 << 20
	applyLimit = 128 << 10
)

var privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----`)

// bundle is the config's files as they are written, with their variables unexpanded.
type bundle struct {
	Files       []bundled
	Mount, Main string // paths in a pod
	Data        string // the ConfigMap's data, as YAML
	Sum         string // changes with the files, so that Deployments restart
}

type bundled struct{ Key, Path string }

func (r *Release) pack(cfg *config.Config) error {
	files, root, err := r.gather(cfg)
	if err != nil {
		return err
	}
	var content struct {
		Data   map[string]string `yaml:"data,omitempty"`
		Binary map[string]string `yaml:"binaryData,omitempty"`
	}
	content.Data, content.Binary = map[string]string{}, map[string]string{}
	b, size, plain := &bundle{Mount: mountPath}, 0, regexp.MustCompile(`^\w[-.\w]{0,200}$`)
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		relative, err := filepath.Rel(root, file)
		if err != nil {
			return err
		}
		relative = filepath.ToSlash(relative)
		// A key has no folders and no Korean, so the volume maps it back to its path.
		key := relative
		if !plain.MatchString(key) {
			if key = model.Key(relative)[:12]; plain.MatchString(path.Base(relative)) {
				key += "-" + path.Base(relative)
			}
		}
		if size += len(data); utf8.Valid(data) {
			content.Data[key] = string(data)
		} else {
			content.Binary[key] = base64.StdEncoding.EncodeToString(data)
		}
		// The config's values have been checked, but a comment or another file may hold a secret too.
		if cfg.Mask(string(data)) != string(data) || privateKey.Match(data) {
			return fmt.Errorf("%s holds a private key or the value of a secret variable, and a ConfigMap is no place for it: take it out", relative)
		}
		b.Files = append(b.Files, bundled{key, relative})
	}
	if size > mapLimit {
		return fmt.Errorf("the config's files have %d bytes, and a ConfigMap holds %d: split the config, and give each part its own --name", size, mapLimit)
	} else if size > applyLimit {
		r.notef("the config is large: use `kubectl apply --server-side`")
	}
	data, err := yaml.Marshal(content)
	b.Main, b.Data, b.Sum = path.Join(mountPath, b.Files[0].Path), string(data), model.Key(string(data))
	r.Bundle = b
	return err
}

// gather returns the files that a pod needs, the main one first, and the folder that holds them all.
func (r *Release) gather(cfg *config.Config) (files []string, root string, err error) {
	if at := slices.IndexFunc(cfg.Include, filepath.IsAbs); at >= 0 {
		return nil, "", fmt.Errorf("a pod would not find %s: write `include` relative to the config", cfg.Include[at])
	}
	files, root = slices.Clone(cfg.Files), cfg.Dir
	for _, file := range files {
		for !within(root, file) && root != filepath.Dir(root) {
			root = filepath.Dir(root)
		}
	}
	for _, other := range []string{cfg.Network.CAFile, cfg.Postings.Profile, cfg.Postings.Prompts} {
		if other == "" {
			continue
		}
		if !within(cfg.Dir, other) {
			r.notef("%s is outside the config's folder, and so must be in the image", other)
			continue
		}
		entries, err := os.ReadDir(other)
		if err != nil {
			files = append(files, other)
		}
		for _, entry := range entries {
			if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				files = append(files, filepath.Join(other, entry.Name()))
			}
		}
	}
	slices.Sort(files[1:])
	return slices.Compact(files), root, nil
}

func within(folder, file string) bool {
	relative, err := filepath.Rel(folder, file)
	return err == nil && filepath.IsLocal(relative)
}
