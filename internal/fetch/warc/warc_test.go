package warc

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sujip/internal/blob"
	"sujip/internal/model"
)

const day = 24 * time.Hour

var epoch = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

func newArchive(t testing.TB, keep time.Duration) (*Archive, string) {
	dir := t.TempDir()
	return &Archive{Store: blob.Folder{Dir: dir}, Keep: keep, Software: "sujip/test"}, filepath.Join(dir, "shop")
}

func begin(t testing.TB, a *Archive, number int) *Recorder {
	return a.Begin(t.Context(), "shop", &model.KeptRun{Started: epoch.Add(time.Duration(number) * day), UID: fmt.Sprint("RUN", number), Fields: map[string]string{}})
}

// add keeps a page whose URL ends in its body, in turn plain, compressed and rendered.
func add(r *Recorder, body string) {
	page := &Page{URL: "http://shop.test/" + body, Asked: "http://shop.test/?" + body, ContentType: "text/html", Fetched: r.run.Started, Body: []byte(body)}
	if page.Rendered = len(body)%3 == 1; len(body)%3 == 2 {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(page.Body)
		w.Close()
		page.Gzip = packed.Bytes()
	}
	r.Add(page)
}

func record(t testing.TB, a *Archive, number int, bodies ...string) {
	t.Helper()
	r := begin(t, a, number)
	for _, body := range bodies {
		add(r, body)
	}
	if unkept, untidied := r.Close(); unkept != nil || untidied != nil {
		t.Fatal(unkept, untidied)
	}
}

// readAll loads every page, and returns how many each run has.
func readAll(t *testing.T, a *Archive, source string) map[string]int {
	t.Helper()
	reader, err := a.Read(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, run := range reader.Runs {
		err := reader.Scan(t.Context(), run, func(e Entry) {
			counts[run.UID]++
			page, err := reader.Load(t.Context(), e.Location, 1<<20)
			if err != nil || page.URL != "http://shop.test/"+string(page.Body) || page.ContentType != "text/html" || !page.Fetched.Equal(run.Started) {
				t.Fatalf("%s of %s: got %+v, %v", e.Asked, run.UID, page, err)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return counts
}

func TestExpiryKeepsWhatIsNeededAndNothingForEver(t *testing.T) {
	const keep, pages = 5, 6
	a, folder := newArchive(t, keep*day)
	random, versions := rand.New(rand.NewPCG(2, 71)), make([]int, pages)
	for number := range 40 {
		var bodies []string
		for page := range versions {
			if random.IntN(pages*pages) < page*page { // the first never changes
				versions[page] = random.IntN(4) * number
			}
			bodies = append(bodies, fmt.Sprint(strings.Repeat("p", page+1), versions[page]))
		}
		if number%7 == 0 {
			_ = os.Remove(filepath.Join(folder, needsName))
		}
		record(t, a, number, bodies...)
		counts := readAll(t, a, "shop")
		for earlier := range number + 1 {
			count := counts[fmt.Sprint("RUN", earlier)]
			if age := number - earlier; age <= keep && count != pages || age > 2*keep && count > 0 {
				t.Fatalf("on day %d, the run of day %d has %d pages", number, earlier, count)
			}
		}
	}
}

func TestAnUnchangedPageCostsUnderAKilobyte(t *testing.T) {
	a, _ := newArchive(t, 0)
	body := strings.Repeat("page", 20)
	record(t, a, 0, body)
	before, _ := a.Usage(t.Context(), "shop")
	record(t, a, 1, body)
	if after, _ := a.Usage(t.Context(), "shop"); after.Bytes-before.Bytes >= 1000 || after.Files != 2 {
		t.Errorf("from %+v to %+v", before, after)
	}
}

func TestADraftThatIsCutAnywhereIsSalvaged(t *testing.T) {
	a, folder := newArchive(t, 0)
	r := begin(t, a, 0)
	var ends []int64
	for _, body := range []string{"a", "bb", "ccc"} {
		add(r, body)
		ends = append(ends, r.size)
	}
	name := filepath.Join(folder, filepath.Base(r.name))
	whole, err := os.ReadFile(name + blob.DraftSuffix)
	if r.out.Discard(); err != nil {
		t.Fatal(err)
	}
	for cut := len(whole); cut >= 0; cut -= 53 {
		_ = os.MkdirAll(folder, 0o700)
		_ = os.Remove(name)
		if err := os.WriteFile(name+blob.DraftSuffix, whole[:cut], 0o600); err != nil {
			t.Fatal(err)
		}
		want := 0
		for want < len(ends) && ends[want] <= int64(cut) {
			want++
		}
		asDraft := readAll(t, a, "shop")["RUN0"]
		if err := a.Tidy(t.Context(), "shop", epoch); err != nil {
			t.Fatal(err)
		}
		if got := readAll(t, a, "shop")["RUN0"]; got != want || asDraft != want {
			t.Fatalf("cut at %d: %d pages as a draft and %d after, want %d", cut, asDraft, got, want)
		}
		if salvaged, _ := os.ReadFile(name); want > 0 {
			r, err := gzip.NewReader(bytes.NewReader(salvaged))
			if err == nil {
				_, err = io.Copy(io.Discard, r)
			}
			if err != nil {
				t.Fatalf("cut at %d: %v", cut, err)
			}
		}
	}
}

func TestRenamedPagesKeepTheirOriginalsAndRemovedOnesLeaveNothing(t *testing.T) {
	a, folder := newArchive(t, 0)
	record(t, a, 0, "a", "bb")
	record(t, a, 1, "a", "bb", "ccc")
	if err := a.Rename(t.Context(), "shop", "market"); err != nil {
		t.Fatal(err)
	}
	if counts := readAll(t, a, "market"); counts["RUN0"] != 2 || counts["RUN1"] != 3 {
		t.Errorf("got %v", counts)
	}
	if err := a.Remove(t.Context(), "market"); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(filepath.Dir(folder)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func FuzzADamagedFileIsRefusedOrRead(f *testing.F) {
	a, folder := newArchive(f, 0)
	record(f, a, 0, "a", "bb", "ccc")
	names, _ := filepath.Glob(filepath.Join(folder, "*"+suffix))
	whole, _ := os.ReadFile(names[0])
	f.Add(whole)
	f.Add(whole[:len(whole)-9])
	f.Fuzz(func(t *testing.T, content []byte) {
		a, folder := newArchive(t, 0)
		_ = os.MkdirAll(folder, 0o700)
		if err := os.WriteFile(filepath.Join(folder, filepath.Base(names[0])), content, 0o600); err != nil {
			t.Fatal(err)
		}
		reader, _ := a.Read(t.Context(), "shop")
		var size int64
		err := reader.Scan(t.Context(), reader.Runs[0], func(e Entry) {
			if size = e.offset + e.size; size > int64(len(content)) {
				t.Fatalf("a record ends at %d, past the file", size)
			}
			if page, err := reader.Load(t.Context(), e.Location, 100); err == nil && len(page.Body) > 100 {
				t.Fatalf("a body of %d bytes is over the limit", len(page.Body))
			}
		})
		if err == nil && len(content) < len(whole) && size > 0 && size < int64(len(content)) && bytes.HasPrefix(whole, content) {
			t.Fatal("a file that is cut short was taken for whole")
		}
	})
}

func TestNotesExpireAndAreNoPages(t *testing.T) {
	a, folder := newArchive(t, 10*day)
	record(t, a, 0, "a")
	for number := 1; number <= 20; number++ {
		r := begin(t, a, number)
		if r.Bare() != (number > 5) {
			t.Errorf("on day %d, Bare is %v", number, r.Bare())
		}
		r.Note("http://shop.test/a", 304, r.run.Started)
		if unkept, untidied := r.Close(); unkept != nil || untidied != nil {
			t.Fatal(unkept, untidied)
		}
	}
	files, _ := filepath.Glob(filepath.Join(folder, "*.gz"))
	if pages := readAll(t, a, "shop"); len(pages) > 0 || len(files) != 11 {
		t.Errorf("pages: %v, files: %v", pages, files)
	}
}
