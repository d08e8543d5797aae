package config

import (
	"encoding/json"
	"regexp"
	"time"

	"sujip/internal/model"
)

// Format is what a page's body is.
type Format string

// The formats.
const (
	HTML    Format = "html"
	Feed    Format = "feed"
	JSON    Format = "json" // also the format of a command or an external source
	Sitemap Format = "sitemap"
	XML     Format = "xml"
	CSV     Format = "csv"
	XLSX    Format = "xlsx"
)

// Source is one site's list, and how it becomes rows.
type Source struct {
	Name     string     `yaml:"name" need:"true" doc:"Letters, digits, - and _."`
	Was      string     `yaml:"was" doc:"The former name, from which migrate renames what is stored."`
	Table    string     `yaml:"table" doc:"The table to fill. By default the name, with _ for -. Sources may share one."`
	URLs     []StartURL `yaml:"url" doc:"A start URL, or a list of them. It may hold {page}, {NAME} from each or set, and dates such as {today}, {today-7d} and {today:%Y%m%d}."`
	URLSQL   string     `yaml:"url_sql" doc:"A query whose column url gives start URLs. Other columns act as set."`
	Command  []string   `yaml:"command" doc:"A program and its arguments, which prints a JSON object a line."`
	External bool       `yaml:"external" doc:"Rows come from another program, through Redis."`
	// URLs has each start URL once for every combination of Each, whose values are in its Set.
	Each map[string][]string `yaml:"each" doc:"Names and their values: a start URL for every combination. Each name is a text field, and fills {NAME} in the request."`

	// Method is upper case; never empty.
	Method  string            `yaml:"method" enum:"GET POST PUT PATCH" doc:"GET by default, and POST with a body."`
	Headers map[string]Secret `yaml:"headers" doc:"Request headers, which may hold what url may. User-Agent cannot be set."`
	// HeadersTo holds lower-case host names.
	HeadersTo []string          `yaml:"headers_to" doc:"Further hosts that may be sent the secret headers and body."`
	Form      map[string]string `yaml:"form" doc:"A form body. It may hold what url may."`
	JSON      json.RawMessage   `yaml:"json" doc:"A JSON body. It may hold what url may."`
	Browser   *Browser          `yaml:"browser" doc:"Render the page in Chromium."`
	Login     *Login            `yaml:"login" doc:"How to log in to your own account, once a run and again when the session ends."`
	Before    []string          `yaml:"before" doc:"A URL, or a list of them, to visit first for their cookies."`

	Format   Format         `yaml:"format" default:"html" enum:"html feed json sitemap site xml csv xlsx" doc:"What the body is."`
	JSONIn   string         `yaml:"json_in" doc:"With format json: the selector of a script that holds the JSON."`
	HTMLIn   string         `yaml:"html_in" doc:"The path of the HTML inside a JSON reply. Items and fields select in the HTML, and pages in the JSON."`
	Sheet    string         `yaml:"sheet" doc:"With format xlsx: the name of the sheet, or its number from 1. By default the first visible one that has the headings."`
	Encoding string         `yaml:"encoding" doc:"The charset, where the page declares none or a wrong one."`
	Locale   string         `yaml:"locale" doc:"Settles numbers and dates such as 1.200 and 03/04/2025: de, en-US, ko."`
	Timezone *time.Location `yaml:"timezone" doc:"The zone of dates that have none. By default that of the config."`
	Items    string         `yaml:"items" doc:"The selector of each item. Without it, the page is the one item."`
	Fields   Fields         `yaml:"fields" doc:"What to read from each item, by column name."`
	Pages    *Pages         `yaml:"pages" doc:"How to reach later pages."`
	Site     *Site          `yaml:"site" doc:"With format site: which pages are read."`
	Detail   *Detail        `yaml:"detail" doc:"What to read on the page of each item."`

	Via      []Level           `yaml:"via" doc:"The levels between the start URL and the list, such as categories, in order."`
	Children map[string]*Child `yaml:"children" doc:"Repeated parts inside each item, by name. They become rows of the table TABLE_NAME."`

	Keep  map[string]*regexp.Regexp `yaml:"keep" doc:"Field names and regular expressions. Items that do not match are left out."`
	Since *Since                    `yaml:"since" doc:"Leaves out old items, and stops paging at them."`
	// Key is always empty in append.
	Key      []string   `yaml:"key" doc:"The fields that identify a row. By default [url]; [] for none."`
	Mode     model.Mode `yaml:"mode" default:"upsert" enum:"upsert new append snapshot" doc:"How items become rows."`
	Expect   Expect     `yaml:"expect" doc:"What a healthy read gives."`
	AfterSQL []string   `yaml:"after_sql" doc:"Statements run in one transaction at the end of a run, with :source and :last_run."`

	Schedule     string        `yaml:"schedule" doc:"When serve runs it: five-field cron, @every 6h, or @auto 15m..1d to read each start URL as often as it changes."`
	After        []string      `yaml:"after" doc:"Sources that must end first, when they run or are due together with this one."`
	CatchUp      bool          `yaml:"catch_up" default:"true" doc:"Run once at start if a scheduled time was missed."`
	Timeout      time.Duration `yaml:"timeout" default:"2h" min:"1" doc:"The longest time for the whole source."`
	RunRetries   int           `yaml:"run_retries" default:"0" min:"0" doc:"Further tries of a failed run."`
	Terms        *Terms        `yaml:"terms" doc:"What the terms of use of the site say."`
	IgnoreRobots string        `yaml:"ignore_robots" doc:"A written reason not to obey robots.txt, such as: our own site."`
	Evidence     bool          `yaml:"evidence" default:"true" doc:"Keep the text of a page that raised doubt."`
	WARC         bool          `yaml:"warc" default:"true" doc:"With false, none of its pages are kept under the config's warc."`
	Notify       bool          `yaml:"notify" doc:"Send new and changed rows to where alerts go."`
	Watch        []Watch       `yaml:"watch" doc:"Conditions on rows, and who is told each time that a row comes to meet one."`

	File string `yaml:"-"` // the file that defines it
	Line int    `yaml:"-"`
	// TimezoneGiven says that the source or the config writes `timezone`. Otherwise Timezone is only the default, UTC.
	TimezoneGiven bool `yaml:"-"`
	// EachNames is the names of Each, in the order written.
	EachNames []string `yaml:"-"`
	// EvidenceGiven says that `evidence` is written.
	EvidenceGiven bool `yaml:"-"`
	// Definition is a hash of the keys that decide what is read and stored.
	// It leaves out the start URLs, the schedule, secrets and the like.
	Definition string `yaml:"-"`
	// Identity is for the URLs that go into keys and into the identities of start URLs.
	Identity Identity `yaml:"-"`
	// Outputs is every field that an item has, in column order.
	Outputs []Output `yaml:"-"`
	// BodyBelow says that the request's body is for the lists that `via` leads to, and not for the start URL.
	BodyBelow bool `yaml:"-"`

	passed   []Output // by the levels above
	children []*Child
}

// Output describes one field of the source's items, wherever it comes from: the format,
// `fields`, a start URL's `set`, `detail.fields` or `detail.posting`.
type Output struct {
	model.Column
	Stored     bool // false for `store: false`
	Required   bool // by `required: true`; being part of the key does not set it
	MayBeEmpty bool // by `may_be_empty`, and for what the format, `set` or `posting` gives
	MayVary    bool // by `may_vary`
	Constant   bool // the config gives its value: by `set`, `url_sql` or `value`
	Position   bool // `auto: position`
	InList     bool // the list page can give its value
	InDetail   bool // the detail page can give its value, directly or through `from` or `template`
	InVia      bool // a level of `via` passes its value down
	File       bool // `type: file`: its forms give a link, and its column holds the path of what was downloaded
	// DropParams holds what does not tell one file's link from another's.
	DropParams []string
	// Was is the field's former name, or empty.
	Was string
	// Definition is a short hash of the keys that decide this field's value.
	Definition string
}

// StartURL is where a list starts, and the constant fields of its items.
type StartURL struct {
	URL string            `yaml:"url" need:"true" doc:"Where the list starts."`
	Set map[string]string `yaml:"set" doc:"Constant text fields for the items of this URL."`
}

// Pages says how to reach a list's later pages. With no Next, Cursor or Click, pages are counted.
type Pages struct {
	Start  int      `yaml:"start" default:"1" doc:"The first value of {page}."`
	Step   PageStep `yaml:"step" default:"1" doc:"What is added to {page} for each page: a number, or items for as many as the page gave. With items, start is 0 by default."`
	Max    int      `yaml:"max" default:"100" min:"1" doc:"The most pages for one start URL."`
	First  string   `yaml:"first" doc:"The URL of the first page, where it differs from the rest."`
	Next   string   `yaml:"next" doc:"The selector of the next URL, or header:NAME. header:Link takes its rel=next."`
	Cursor string   `yaml:"cursor" doc:"The selector of the next value of {page}, which is empty at first, or header:NAME."`
	Click  string   `yaml:"click" doc:"The selector of a button that shows the next page in the browser."`
	Total  string   `yaml:"total" doc:"The selector of the number of items that the first page states, or header:NAME."`
	// MaxGiven says that `max` is written, and so is the user's choice.
	MaxGiven bool `yaml:"-"`
}

// Detail says what to read on each item's own page.
type Detail struct {
	From     string   `yaml:"from" default:"url" doc:"The field that holds the URL."`
	Format   Format   `yaml:"format" default:"html" enum:"html json xml" doc:"What the body is."`
	JSONIn   string   `yaml:"json_in" doc:"With format json: the selector of a script that holds the JSON."`
	HTMLIn   string   `yaml:"html_in" doc:"The path of the HTML inside a JSON reply."`
	Frame    string   `yaml:"frame" doc:"The selector of an iframe to follow."`
	Browser  *Browser `yaml:"browser" doc:"Render the page in Chromium."`
	Fields   Fields   `yaml:"fields" doc:"What to read on the page, by column name."`
	Posting  bool     `yaml:"posting" doc:"Add the fields of a job posting."`
	Required bool     `yaml:"required" default:"true" doc:"With false, an item is stored even if its page cannot be read."`

	Children map[string]*Child `yaml:"children" doc:"Repeated parts of the page, by name. They become rows of the table TABLE_NAME."`
}

// Browser says how a page is rendered. `browser: true` is the zero Browser.
type Browser struct {
	Wait  string `yaml:"wait" doc:"The selector to wait for. Without it, the page is read once it is quiet."`
	Frame string `yaml:"frame" doc:"The selector of an iframe to read instead."`
	Steps []Step `yaml:"steps" doc:"What to do before reading."`
}

// Step is one thing done in the browser. Exactly one of Click, Scroll, Fill, Wait and Goto is set.
type Step struct {
	Click  string `yaml:"click" doc:"The selector of what to click."`
	Times  int    `yaml:"times" default:"1" min:"1" doc:"The most clicks."`
	Scroll int    `yaml:"scroll" min:"1" doc:"The most times to scroll to the end."`
	Fill   string `yaml:"fill" doc:"The selector of an input to type into."`
	Text   Secret `yaml:"text" doc:"What to type."`
	Wait   string `yaml:"wait" doc:"The selector to wait for."`
	Goto   string `yaml:"goto" doc:"A URL to go to. In the steps of a list it may hold {page}."`
}

// Since leaves out old items.
type Since struct {
	Field  string `yaml:"field" need:"true" doc:"A field of type date or datetime."`
	Within Window `yaml:"within" need:"true" doc:"A number of days such as 30d, or month."`
}

// Window is a number of days such as 30d, or this month.
type Window struct {
	Days  int
	Month bool
}

// Start returns the midnight at which the window opens, in now's zone.
func (w Window) Start(now time.Time) time.Time {
	year, month, day := now.Date()
	if w.Month {
		day = 1
	}
	return time.Date(year, month, day-w.Days, 0, 0, 0, 0, now.Location())
}

// Expect is what a healthy read gives.
type Expect struct {
	MinItems int  `yaml:"min_items" default:"1" min:"0" doc:"The fewest items for each start URL. 0 for a list that may be empty."`
	MayVary  bool `yaml:"may_vary" doc:"Swings in the number of items raise no doubt."`
}

// Terms records what the site's terms of use say.
type Terms struct {
	URL      string `yaml:"url" json:"url" doc:"Where the terms are."`
	Reviewed string `yaml:"reviewed" json:"reviewed" doc:"The day on which they were read, such as 2025-09-03."`
	Allowed  bool   `yaml:"allowed" json:"allowed" default:"true" doc:"With false, the source is skipped."`
}
