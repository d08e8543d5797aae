package collect

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"sujip/internal/blob"
	"sujip/internal/fetch"
	"sujip/internal/fetch/filename"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

// errNoFile is the cause of a download that came with a 200, and is a page or nothing at all.
var errNoFile = errors.New("no file")

// fileLocks keeps two sources from downloading one link at once.
type fileLocks struct{ busy sync.Map }

func (l *fileLocks) take(ctx context.Context, folder string) (leave func(), err error) {
	for own := make(chan struct{}); ; {
		other, taken := l.busy.LoadOrStore(folder, own)
		if !taken {
			return func() { l.busy.Delete(folder); close(own) }, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// folderOf returns the folder of a link's file. Stored paths start with it and saved files are found by it, so it must not change.
func (j *job) folderOf(link model.FileLink) string {
	id, _, _ := strings.Cut(link.ID, "#")
	key := model.Key(j.source.Identity.Of(id))
	return key[:2] + "/" + key[2:24]
}

// download returns the path of a link's file, and fetches it unless it is there. The files themselves are
// the record of what has been fetched, so that a crawler needs no database for it, and a deleted one comes back.
func (s *startURL) download(ctx context.Context, link model.FileLink, page string) (string, error) {
	if down := s.filesDown.Load(); down != nil {
		return "", down
	}
	folder := s.folderOf(link)
	leave, err := s.fileLocks.take(ctx, folder)
	if err != nil {
		return "", err
	}
	defer leave()
	files, err := s.Files.List(ctx, folder)
	if err != nil {
		return "", s.storeFault(ctx, err)
	}
	if at := slices.IndexFunc(files, func(f blob.File) bool { return !strings.HasSuffix(f.Name, blob.DraftSuffix) }); at >= 0 {
		return files[at].Name, nil
	}
	return s.fetchFile(ctx, link.URL, page, folder)
}

func (s *startURL) fetchFile(ctx context.Context, address, referer, folder string) (saved string, err error) {
	var instead *model.Page
	var why string
	save := func(file gate.File) error {
		body := bufio.NewReader(file.Body)
		head, _ := body.Peek(sniffed) // an error comes again with the next read
		name := filename.Safe(s.Config.Mask(filename.Of(file.Header, file.URL, s.source.Encoding)))
		if strings.HasSuffix(name, blob.DraftSuffix) {
			name += "_"
		}
		if why = whyNoFile(file.Header, name, head); why != "" {
			text, err := io.ReadAll(io.LimitReader(body, challengeSize))
			instead = &model.Page{URL: file.URL, ContentType: file.Header.Get("Content-Type"), Body: text}
			return err
		}
		saved, instead = folder+"/"+name, nil
		return s.save(ctx, saved, body)
	}
	// The session sees a page that stands in the file's place, and logs in again if that is what it asks for.
	err = s.session.Do(ctx, s.follow(address), func(request fetch.Request) (*model.Page, func(), error) {
		err := s.session.Download(ctx, gate.Download{Request: request, Referer: referer, MaxSize: int64(s.Config.Downloads.MaxSize), Save: save})
		return instead, nil, err
	})
	if s.note(address, http.StatusOK, err); err == nil && why != "" {
		err = &model.Fault{Reason: model.Unreadable, Cause: errNoFile, Message: why}
	}
	return saved, err
}

func (j *job) save(ctx context.Context, name string, body io.Reader) error {
	// The type is not the site's to choose, or a bucket that is served would run its pages.
	file, err := j.Files.Create(ctx, name, "application/octet-stream")
	if err != nil {
		return j.storeFault(ctx, err)
	}
	defer file.Discard()
	if _, err = io.Copy(file, body); err == nil {
		err = file.Commit()
	}
	if err != nil && !errors.Is(err, gate.ErrDownloadBroke) {
		return j.storeFault(ctx, err)
	}
	return err
}

// storeFault ends the run's downloads, since the site would only be asked for files that cannot be kept.
func (j *job) storeFault(ctx context.Context, err error) error {
	fault := model.Faultf(model.Files, "no more files are downloaded in this run: %v", err)
	if ctx.Err() == nil {
		j.filesDown.Store(fault)
	}
	return fault
}

// sniffed is how much of a file's start tells whether it is a page.
const sniffed = 512

// whyNoFile tells a file from what servers send in its place with a 200. Many label every download as HTML, and
// some make their spreadsheets of it, so the body must be HTML and the name must not allow for that.
func whyNoFile(header http.Header, name string, head []byte) string {
	if len(head) == 0 {
		return "the site sent an empty file: try the link in a browser"
	}
	head = bytes.TrimSpace(bytes.TrimPrefix(head, []byte("\ufeff")))
	found, extension := http.DetectContentType(head), strings.ToLower(path.Ext(name))
	labelled := strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "text/html")
	isPage := strings.HasPrefix(found, "text/html") || labelled && strings.HasPrefix(found, "text/")
	binary := slices.Contains([]string{".pdf", ".hwp", ".hwpx", ".zip", ".docx", ".xlsx", ".pptx", ".jpg", ".jpeg", ".png", ".gif"}, extension)
	// A word processor's XML form may well go by its usual extension.
	if named := header.Get("Content-Disposition") != ""; !isPage || named && (!binary || bytes.HasPrefix(head, []byte("<?xml"))) ||
		!named && slices.Contains([]string{".html", ".htm", ".txt", ".csv"}, extension) && !bytes.Contains(head, []byte("<script")) {
		return ""
	}
	return "the site sent a page in the place of the file: try the link in a browser, and check whether it needs a login"
}
