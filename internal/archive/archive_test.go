package archive

import (
	"cmp"
	"crypto/rand"
	"encoding/csv"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/service"
	"sujip/internal/stream"
	"sujip/internal/testkit"
)

// newConfig gives the test a spool of its own, and keys for testkit's S3.
func newConfig(t *testing.T, settings config.Archive) *config.Config {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("AWS_ACCESS_KEY_ID", testkit.S3Key)
	t.Setenv("AWS_SECRET_ACCESS_KEY", testkit.S3Secret)
	return &config.Config{Archive: &settings}
}

// process returns an Archive as a new process has it.
func process(t *testing.T, cfg *config.Config, shared Shared) *Archive {
	a := New(cfg, shared, slog.New(slog.DiscardHandler))
	a.wait = time.Minute
	t.Cleanup(a.Close)
	return a
}

func begin(t *testing.T, a *Archive, source string, titles ...string) *Run {
	run := a.Begin(t.Context(), &model.Start{
		Started: time.Date(2025, 9, 3, 14, 5, 0, 0, time.FixedZone("KST", 9*3600)),
		Plan:    model.Plan{Source: source, Columns: []model.Column{{Name: "title", Type: model.Text}, {Name: "price", Type: model.Price}}},
	})
	for _, title := range titles {
		run.Add(good(title))
	}
	return run
}

func good(title string) model.Item {
	return model.Item{"title": model.Of(title), "price": model.Of("-5")}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, run *Run, want string) {
	t.Helper()
	if err := run.Commit(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), testkit.S3Secret) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// testStore is what holds for every archive. list returns its files by name.
func testStore(t *testing.T, cfg *config.Config, root string, list func() map[string]string) {
	cfg.Archive.Formats = []string{"tsv", "csv"}
	a := process(t, cfg, nil)
	const first, second = "가게/20250903-050500/", "가게/20250903-050501/"
	long := strings.Repeat("긴", 100_000)
	manyParts := func(run *Run) (rows int) {
		for ; rows*len(long) < 11<<20; rows++ {
			run.Add(good(strconv.Itoa(rows) + long))
		}
		return rows
	}

	dropped := begin(t, a, "가게")
	manyParts(dropped)
	if dropped.Discard(); len(list()) > 0 {
		t.Fatalf("a discarded run left %v", slices.Collect(maps.Keys(list())))
	}

	small := begin(t, a, "가게")
	small.Add(good("=1+1, \"😀\""))
	must(t, small.Commit())
	large := begin(t, a, "가게")
	rows := manyParts(large)
	if _, early := list()[second+manifestName]; early {
		t.Error("the manifest came before the run's end")
	}
	must(t, large.Commit())

	files := list()
	if want := "\ufefftitle,price\r\n\"'=1+1, \"\"😀\"\"\",-5\r\n"; files[first+"가게.csv"] != want || len(files) != 6 {
		t.Errorf("got %q among %v", files[first+"가게.csv"], slices.Collect(maps.Keys(files)))
	}
	records, err := csv.NewReader(strings.NewReader(files[second+"가게.csv"])).ReadAll()
	if must(t, err); len(records) != rows+1 {
		t.Fatalf("got %d records, want a header and %d", len(records), rows)
	}
	for i, record := range records[1:] {
		if record[0] != strconv.Itoa(i)+long {
			t.Fatalf("row %d is damaged", i)
		}
	}
	manifest := strings.Split(strings.TrimSpace(files[first+manifestName]), "\r\n")
	if len(manifest) != 3 || manifest[0] != "\ufefffile_name\tobject_url\tuploaded_at" ||
		!strings.HasPrefix(manifest[1], "가게.csv\t"+root) || !strings.HasPrefix(manifest[2], "가게.tsv\t"+root) {
		t.Errorf("the manifest is %q", manifest)
	}
}

func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	}))
	return files
}

func TestAFolder(t *testing.T) {
	dir := t.TempDir()
	testStore(t, newConfig(t, config.Archive{URL: dir}), "file:///", func() map[string]string { return filesIn(t, dir) })
}

func TestABucket(t *testing.T) {
	server := testkit.NewS3(t)
	cfg := newConfig(t, config.Archive{URL: "s3://" + testkit.S3Bucket + "/raw/2025/", Endpoint: server.Endpoint})
	client, err := service.S3(server.Endpoint, "", &cfg.Network)
	must(t, err)
	testStore(t, cfg, "s3://runs/raw/2025/가게/20250903-050500/", func() map[string]string {
		files := map[string]string{}
		for info := range client.ListObjectsIter(t.Context(), testkit.S3Bucket, minio.ListObjectsOptions{Recursive: true}) {
			object, err := client.GetObject(t.Context(), testkit.S3Bucket, info.Key, minio.GetObjectOptions{})
			must(t, cmp.Or(info.Err, err))
			content, err := io.ReadAll(object)
			must(t, err)
			files[strings.TrimPrefix(info.Key, "raw/2025/")] = string(content)
		}
		return files
	})
}

// block puts a file where a folder is due, and returns what takes it away.
func block(t *testing.T, path string) func() {
	must(t, os.WriteFile(path, nil, 0o600))
	return func() { must(t, os.Remove(path)) }
}

func holds(t *testing.T, dir, source string, titles ...string) {
	t.Helper()
	files := filesIn(t, filepath.Join(dir, source))
	for i, title := range titles {
		if got := files[fmt.Sprintf("20250903-05050%d/%s.csv", i, source)]; got != "\ufefftitle,price\r\n"+title+",-5\r\n" {
			t.Errorf("run %d is %q, want %q", i, got, title)
		}
	}
	if len(files) != 2*len(titles) {
		t.Errorf("got %v, want %d runs", slices.Collect(maps.Keys(files)), len(titles))
	}
}

func TestWhatWasMissedIsSentLaterAndHoldsUpNoOtherSource(t *testing.T) {
	dir := t.TempDir()
	cfg, unblock := newConfig(t, config.Archive{URL: dir}), block(t, filepath.Join(dir, "shop"))
	first := process(t, cfg, nil)
	fails(t, begin(t, first, "shop", "one"), "check that `archive.url` is a folder")
	fails(t, begin(t, first, "shop", "two"), "will be sent later")
	must(t, begin(t, first, "news", "one").Commit())
	first.Close()
	must(t, os.WriteFile(filepath.Join(first.spool.dir, "0-damaged.shop"+spoolSuffix), []byte("half"), 0o600))

	unblock()
	must(t, begin(t, process(t, cfg, nil), "news", "two").Commit())
	holds(t, dir, "shop", "one", "two")
	holds(t, dir, "news", "one", "two")
	if left, _ := first.spool.list(); len(left) > 0 {
		t.Errorf("%d runs are still in the spool", len(left))
	}
}

func TestAFullSpoolDropsItsOldestRunsAndSaysSo(t *testing.T) {
	dir := t.TempDir()
	a, unblock := process(t, newConfig(t, config.Archive{URL: dir}), nil), block(t, filepath.Join(dir, "shop"))
	fails(t, begin(t, a, "shop", "one"), "sent later")
	files, _ := a.spool.list()
	a.spool.limit = files[0].Size() * 3 / 2
	fails(t, begin(t, a, "shop", "two"), "sent later")
	fails(t, begin(t, a, "shop", "six"), "the oldest 1 made room for it and are lost")
	unblock()
	a.request().wait(t.Context())
	holds(t, dir, "shop", "two", "six")
}

func TestWithRedisWhatWasMissedOutlivesTheMachine(t *testing.T) {
	server, dir := testkit.NewRedis(t, ""), t.TempDir()
	machine := func() *Archive {
		cfg := newConfig(t, config.Archive{URL: dir})
		cfg.Redis = config.Secret(server.URL)
		client := stream.New(cfg, slog.New(slog.DiscardHandler))
		t.Cleanup(client.Close)
		return process(t, cfg, client)
	}
	first, unblock := machine(), block(t, filepath.Join(dir, "shop"))
	fails(t, begin(t, first, "shop", "one"), "sent later")
	// This one is over a quarter of the server's memory, and must leave that to the rows.
	server.ConfigSet(t.Context(), "maxmemory", "4mb")
	noise := make([]byte, 1<<20)
	_, _ = rand.Read(noise)
	fails(t, begin(t, first, "shop", fmt.Sprintf("%x", noise)), "sent later")
	first.Close()
	if left, _ := first.spool.list(); len(left) != 1 {
		t.Errorf("%d runs stayed in the spool, want the large one", len(left))
	}

	unblock()
	must(t, begin(t, machine(), "news", "one").Commit())
	holds(t, dir, "shop", "one")
	if server.Exists(t.Context(), "crawl:archive").Val() != 0 {
		t.Error("the run is still in Redis")
	}
}

func TestAStalledUploadHoldsUpNoRun(t *testing.T) {
	var manifests atomic.Int32
	resume := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		if <-resume; strings.HasSuffix(r.URL.Path, manifestName) {
			manifests.Add(1)
		}
	}))
	defer server.Close()
	cfg := newConfig(t, config.Archive{URL: "s3://runs", Endpoint: server.URL, Region: "here"})
	cfg.Network.ReadTimeout = time.Hour
	a := process(t, cfg, nil)
	a.wait = time.Millisecond
	for _, source := range []string{"shop", "news", "jobs"} {
		must(t, begin(t, a, source, "one").Commit())
	}
	files, _ := a.spool.list()
	must(t, os.Chtimes(a.spool.path(files[0]), time.Time{}, time.Now().Add(-2*overdue)))
	fails(t, begin(t, a, "shop", "two"), "check its speed")

	close(resume)
	if a.Flush(t.Context()); manifests.Load() != 4 {
		t.Errorf("%d of 4 runs were sent", manifests.Load())
	}
}
