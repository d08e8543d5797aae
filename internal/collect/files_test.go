package collect_test

import (
	"compress/gzip"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/blob"
	"sujip/internal/config"
	"sujip/internal/testkit"
)

const withFile = `url: "http://shop.test/", items: li, fields: {title: a, url: a@href, file: {select: a@href, type: file, drop_params: [token]}}, key: [title]`

func newFileRig(t *testing.T, source string) (r *rig, folder string) {
	r, folder = newRig(t, source), t.TempDir()
	r.options.Files = blob.Folder{Dir: folder}
	return r, folder
}

func attachment(name, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename="+name)
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, body)
	}
}

// saved returns the names and contents of all that is in a folder.
func saved(t *testing.T, folder string) (files []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = os.ReadFile(filepath.Join(folder, name))
			files = append(files, path.Base(name)+"="+string(content))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAFileIsFetchedOnceWithItsPageAsReferer(t *testing.T) {
	r, folder := newFileRig(t, withFile)
	r.Page("/", `<li><a href="/get?id=1&token=a">One</a><li><a href="/get?id=1&token=b">Two</a>`)
	r.Handle("/get", func(w http.ResponseWriter, request *http.Request) {
		same(t, "Referer", request.Referer(), "http://shop.test/")
		attachment("../a.pdf", "%PDF-1")(w, request)
	})
	r.run("ok")
	r.asked("/ /get?id=1&token=a")
	same(t, "files", fmt.Sprint(saved(t, folder)), "[a.pdf=%PDF-1]")
	r.Page("/", `<li><a href="/get?id=1&token=c">One</a>`)
	r.run("ok")
	r.asked("/")
	if err := os.Remove(filepath.Join(folder, r.rows("SELECT file FROM shop")[0])); err != nil {
		t.Fatal(err)
	}
	r.run("ok")
	same(t, "files once one was deleted", fmt.Sprint(saved(t, folder)), "[a.pdf=%PDF-1]")
}

func TestOnlyAWholeFileIsSaved(t *testing.T) {
	for name, c := range map[string]struct {
		verdict, says string
		again         bool
		reply         http.HandlerFunc
	}{
		"gone":      {"ok", "404", false, testkit.Status(http.StatusNotFound)},
		"forbidden": {"ok", "403", true, testkit.Status(http.StatusForbidden)},
		"an alert":  {"ok", "a page in the place", true, testkit.Body(`<script>alert("파일이 없습니다");history.back()</script>`)},
		"a page":    {"ok", "a page in the place", true, attachment("b.hwp", "\r\n<html>Sign in</html>")},
		"empty":     {"ok", "empty file", true, attachment("b.hwp", "")},
		"an error":  {"partial http_error", "500", true, testkit.Status(http.StatusInternalServerError)},
		"cut": {"partial network", "ended before", true, func(w http.ResponseWriter, request *http.Request) {
			w.Header().Set("Content-Length", "5000")
			attachment("b.hwp", strings.Repeat("\x00", 1000))(w, request)
		}},
		"endless": {"ok", "files.max_size", false, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			for packed, err := gzip.NewWriter(w), error(nil); err == nil; err = packed.Flush() {
				_, _ = packed.Write(make([]byte, 10_000))
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r, folder := newFileRig(t, withFile+", mode: new")
			r.cfg.Downloads.MaxSize = config.Size(100_000)
			r.Page("/", `<li><a href="/a">A</a><li><a href="/b">B</a>`).Handle("/a", attachment("a.xls", "<table>")).Handle("/b", c.reply)
			says(t, r.run(c.verdict), c.says)
			r.has("SELECT title, file IS NULL FROM shop", "A|0 B|1")
			same(t, "files", fmt.Sprint(saved(t, folder)), "[a.xls=<table>]")

			r.Handle("/b", attachment("b.hwp", "\x00"))
			if r.run("ok"); c.again {
				r.has("SELECT title FROM shop WHERE file LIKE '%/b.hwp'", "B")
				r.run("ok")
			}
			r.asked("/")
		})
	}
}

func TestFilesThatAreAllRefusedRaiseDoubt(t *testing.T) {
	r, _ := newFileRig(t, withFile)
	r.Page("/", testkit.Shop(1, 2, 3)).Page("*", loginPage)
	says(t, r.run("suspect invalid_values"), "needs a login")
}

func TestAStoreThatFailsEndsTheDownloads(t *testing.T) {
	r, folder := newFileRig(t, withFile)
	r.options.Files = blob.Folder{Dir: filepath.Join(folder, "plain")}
	if err := os.WriteFile(filepath.Join(folder, "plain"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	r.Page("/", testkit.Shop(1, 2, 3))
	run := r.run("partial files")
	same(t, "rows and problems", [2]int{run.New, len(run.Problems)}, [2]int{3, 1})
	r.asked("/")
}

func TestTheMissedFileOfAChildIsFetchedLater(t *testing.T) {
	r, _ := newFileRig(t, `url: "http://shop.test/", SHOP, mode: new, detail: {fields: {all: {select: .f@href, type: file, all: true}},
		children: {files: {items: .f, fields: {name: ., path: {select: "@href", type: file}}}}}`)
	var up atomic.Bool
	r.Page("/", testkit.Shop(1)).Page("/good/1", `<h1>Good 1</h1><a class="f" href="/a">A</a><a class="f" href="/b">B</a>`).Handle("/a", attachment("a.txt", "a"))
	r.Handle("/b", func(w http.ResponseWriter, request *http.Request) {
		if same(t, "Referer", request.Referer(), "http://shop.test/good/1"); up.Load() {
			attachment("b.txt", "b")(w, request)
		} else {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	r.run("partial http_error")
	r.has("SELECT name, substr(path, 27) FROM shop_files", "A|a.txt B|")
	up.Store(true)
	r.run("ok")
	r.asked("/ /good/1 /b")
	r.has("SELECT name, substr(path, 27) FROM shop_files", "A|a.txt B|b.txt")
	r.has(`SELECT json_array_length("all") FROM shop`, "2")
	r.run("ok")
	r.asked("/")
}

func TestALargeFileMayTakeLongerThanAPage(t *testing.T) {
	for piece, verdict := range map[int]string{1 << 18: "ok", 1 << 10: "partial timeout"} {
		synctest.Test(t, func(t *testing.T) {
			r, _ := newFileRig(t, withFile)
			r.Page("/", testkit.Shop(1)).Handle("/good/1", func(w http.ResponseWriter, request *http.Request) {
				for range 16 {
					_, _ = w.Write(make([]byte, piece))
					_ = http.NewResponseController(w).Flush()
					select {
					case <-time.After(5 * time.Second):
					case <-request.Context().Done():
						return
					}
				}
			})
			r.run(verdict)
		})
	}
}
