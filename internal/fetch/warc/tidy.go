package warc

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/textproto"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"sujip/internal/blob"
)

// needsName is the file in which a source's needs are noted. It is made again if it is lost.
const needsName = "needs.json"

// needs says which files revisit records refer to. It spares each run reading all of those.
type needs struct {
	// Read holds a short hash of the name of each file of revisits that has been read.
	Read []uint64 `json:"read"`
	// Last holds the start of the last run that refers to each file.
	Last map[string]time.Time `json:"last"`
}

// Tidy is what Begin does to a source's earlier files, for a source that keeps no more.
func (a *Archive) Tidy(ctx context.Context, source string, now time.Time) error {
	files, err := a.files(ctx, source)
	if err == nil {
		_, err = a.tidy(ctx, source, files, now)
	}
	return err
}

// tidy completes the files of runs that were killed, removes those that have expired, and returns the rest.
func (a *Archive) tidy(ctx context.Context, source string, files []*file, now time.Time) ([]*file, error) {
	var left []*file
	var failure error
	for _, f := range files {
		stays, err := a.salvage(ctx, f)
		if failure = errors.Join(failure, err); stays {
			left = append(left, f)
		}
	}
	if a.Keep == 0 || len(left) == 0 || failure != nil {
		return left, failure
	}
	return a.expire(ctx, source, left, now.Add(-a.Keep))
}

// salvage cuts a draft after its last whole record and commits it. It removes one that holds no page.
func (a *Archive) salvage(ctx context.Context, f *file) (stays bool, err error) {
	folder, local := a.Store.(blob.Folder)
	if !f.draft || !local {
		return true, nil
	}
	records := 0
	size, err := a.scan(ctx, f, func(Location, textproto.MIMEHeader) { records++ })
	if err != nil {
		return true, err
	}
	if records <= 1 {
		return false, folder.Remove(ctx, f.Name)
	}
	name := strings.TrimSuffix(f.Name, blob.DraftSuffix)
	if err := folder.Salvage(name, size); err != nil {
		return true, err
	}
	f.Name, f.Size, f.draft = name, size, false
	return true, nil
}

// expire removes the files of runs that began before the limit, except those with a body that a later run refers to.
func (a *Archive) expire(ctx context.Context, source string, files []*file, limit time.Time) ([]*file, error) {
	if !files[0].run.Started.Before(limit) {
		return files, nil
	}
	isOld := func(f *file) bool { return f.run.Started.Before(limit) }
	last, err := a.lastNeeded(ctx, source, slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return isOld(f) || !f.revisits }), limit)
	if err != nil {
		return files, err
	}
	// The newest go first, so that a kill leaves no revisit without its original.
	for i, f := range slices.Backward(files) {
		if _, needed := last[f.base()]; needed || !isOld(f) {
			continue
		}
		if err = a.Store.Remove(ctx, f.Name); err != nil {
			break
		}
		files[i] = nil
	}
	return slices.DeleteFunc(files, func(f *file) bool { return f == nil }), err
}

// lastNeeded returns the files that the given files of revisits refer to, which are all those since the limit.
func (a *Archive) lastNeeded(ctx context.Context, source string, revisits []*file, limit time.Time) (map[string]time.Time, error) {
	name := path.Join(source, needsName)
	known := a.readNeeds(ctx, name)
	slices.Sort(known.Read)
	var names []uint64
	var unread []*file
	for _, f := range revisits {
		names = append(names, xxh3.HashString(f.base()))
		if _, read := slices.BinarySearch(known.Read, names[len(names)-1]); !read {
			unread = append(unread, f)
		}
	}
	if known.Last == nil {
		known.Last = map[string]time.Time{}
	}
	for _, f := range unread {
		_, err := a.scan(ctx, f, func(at Location, header textproto.MIMEHeader) {
			if _, o := originalOf(at, header); header.Get(originalField) != "" && f.run.Started.After(known.Last[o.file]) {
				known.Last[o.file] = f.run.Started
			}
		})
		if err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(known.Last, func(_ string, at time.Time) bool { return at.Before(limit) })
	if len(unread) == 0 {
		return known.Last, nil
	}
	known.Read = names
	return known.Last, a.writeNeeds(ctx, name, known)
}

// readNeeds returns none if they cannot be read, which only costs time.
func (a *Archive) readNeeds(ctx context.Context, name string) (known needs) {
	stream, err := a.Store.Read(ctx, name, 0, 0)
	if err != nil {
		return needs{}
	}
	defer stream.Close()
	if json.NewDecoder(stream).Decode(&known) != nil {
		return needs{}
	}
	return known
}

func (a *Archive) writeNeeds(ctx context.Context, name string, known needs) error {
	out, err := a.Store.Create(ctx, name, "application/json")
	if err != nil {
		return err
	}
	if err = json.NewEncoder(out).Encode(known); err == nil {
		err = out.Commit()
	}
	if err != nil {
		out.Discard()
	}
	return err
}
