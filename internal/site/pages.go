package site

import (
	"context"
	"time"

	"sujip/internal/html/markdown"
	"sujip/internal/model"
)

// Progress and Page are stored as JSON: only add to them.

// Progress is what a start URL's crawls carry from run to run.
type Progress struct {
	// Crawl names the latest crawl. It is Open until a run has got to its end, and Worked is when a run last worked on it.
	Crawl  string    `json:"crawl"`
	Open   bool      `json:"open,omitempty"`
	Worked time.Time `json:"worked"`
	// Start is where the start URL led, and Folder the scope that followed from that.
	Start  string `json:"start"`
	Folder string `json:"folder"`
	// Repeated is what the site has on every page. Learned says that it comes from enough pages to be kept.
	Repeated markdown.Repeated `json:"repeated,omitempty"`
	Learned  bool              `json:"learned,omitempty"`
}

// Trouble is why a page was not read.
type Trouble string

// The troubles.
const (
	Gone    Trouble = "gone"    // there is no such page
	Refused Trouble = "refused" // it is not for us, and never gave a row
	Failed  Trouble = "failed"  // it should have been read
)

// Page is what is known of one page or sitemap. It holds the page's values, so that a page which has not changed, or
// which a killed run has read, is handed on again with no request, whatever has become of its row.
type Page struct {
	URL   string `json:"url"`
	Depth int    `json:"depth,omitempty"`
	// Crawl is the one that last asked for it, and Changed the one that last found other words.
	Crawl   string `json:"crawl"`
	Changed string `json:"changed,omitempty"`
	// Reading stands for the settings under which its values and links were made.
	Reading    string           `json:"reading,omitempty"`
	Validators model.Validators `json:"validators,omitzero"`
	Fetched    time.Time        `json:"fetched,omitzero"` // when it was last sent in full

	Item     model.Item `json:"item,omitempty"` // nil for what gives no row
	Links    []string   `json:"links,omitempty"`
	Sitemaps []string   `json:"sitemaps,omitempty"`
	// Canonical and Redirect name another page in scope.
	Canonical string `json:"canonical,omitempty"`
	Redirect  string `json:"redirect,omitempty"`
	NoIndex   bool   `json:"noindex,omitempty"`
	// Wording is as the function gives it, and New is what Traps said of the page.
	Wording uint64 `json:"wording,omitempty"`
	New     bool   `json:"new,omitempty"`
	// Minor marks a copy or a page of a trap, which is not asked for once nothing links to it.
	Minor bool `json:"minor,omitempty"`

	Trouble Trouble        `json:"trouble,omitempty"`
	Problem *model.Problem `json:"problem,omitempty"`
}

// PageID returns the id of the page of that Identity.
func PageID(identity string) string { return digestOf(identity).String() }

// Pages is the lasting memory of one start URL's site. What is put there is kept from the next Save on.
type Pages struct {
	pages, progress set
	unsaved         map[string][]byte
}

// setName returns the name of one of a start URL's sets.
func setName(target, kind string) string { return digestOf(target).String()[:12] + kind }

// NewPages returns the memory of the start URL with that ID.
func NewPages(store Store, source, target string) *Pages {
	return &Pages{progress: set{store, source, setName(target, "0")}, pages: set{store, source, setName(target, "1")}, unsaved: map[string][]byte{}}
}

const progressID = "0"

// Progress returns the zero Progress before the first crawl.
func (p *Pages) Progress(ctx context.Context) (Progress, error) {
	entries, err := p.progress.load(ctx, []string{progressID})
	if progress := unpack[Progress](entries[progressID]); progress != nil {
		return *progress, nil
	}
	return Progress{}, err
}

// SaveProgress saves at once.
func (p *Pages) SaveProgress(ctx context.Context, progress *Progress) error {
	progress.Worked = time.Now()
	return p.progress.save(ctx, map[string][]byte{progressID: pack(progress)})
}

// Load returns the saved pages with these ids.
func (p *Pages) Load(ctx context.Context, ids ...string) (map[string]*Page, error) {
	entries, err := p.pages.load(ctx, ids)
	pages := make(map[string]*Page, len(entries))
	for id, entry := range entries {
		pages[id] = unpack[Page](entry)
	}
	return pages, err
}

// Put replaces a page.
func (p *Pages) Put(id string, page *Page) { p.unsaved[id] = pack(page) }

// Drop forgets a page.
func (p *Pages) Drop(id string) { p.unsaved[id] = nil }

// Save keeps what has been put and dropped.
func (p *Pages) Save(ctx context.Context) error {
	err := p.pages.save(ctx, p.unsaved)
	clear(p.unsaved)
	return err
}

// Each calls fn with the ids of the saved pages, as Store.EachEntry does.
func (p *Pages) Each(ctx context.Context, fn func(ids []string) error) error {
	return p.pages.store.EachEntry(ctx, p.pages.source, p.pages.name, fn)
}
