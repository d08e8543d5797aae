package model

// End is what the collector saw where a list's pages ran out. The verdict decides whether it shows the list's end.
type End struct {
	Answer
	URL  string `json:"url"`
	Seen string `json:"seen,omitempty"` // the answer's own words, its script, or where it led
	// LastPage is the number of items on the last page that had any.
	LastPage int `json:"last_page"`
	// Smallest and Largest are the sizes of the pages before that one, or 0 if there were none.
	Smallest int `json:"smallest,omitempty"`
	Largest  int `json:"largest,omitempty"`
	// Total is the number that `pages.total` gave, and Repeats how many items came twice as the list moved.
	Total   int `json:"total,omitempty"`
	Repeats int `json:"repeats,omitempty"`
	// Step is `pages.step`, for counted pages.
	Step int `json:"step,omitempty"`
	// ByItems says that the step is the number of items, which pages of any size may give.
	ByItems bool `json:"by_items,omitempty"`
	// More is the header or JSON key by which the last reply said that there is more.
	More string `json:"more,omitempty"`
	// Link is a link on the last page to a following one, which `pages.next` did not select.
	Link string `json:"link,omitempty"`
}

// Answer is what a site gave in place of one more page.
type Answer struct {
	Kind AnswerKind `json:"kind"`
	// Words tells one notice or error from another. It is empty where the answer has no words of its own.
	Words Sketch `json:"words,omitempty"`
}

// AnswerKind is the form of an Answer.
type AnswerKind string

// The kinds of answer.
const (
	TotalReached AnswerKind = "total"    // no further page was asked for
	NoNext       AnswerKind = "no_next"  // the last page names no next one
	EmptyList    AnswerKind = "empty"    // the list's own frame or JSON envelope, with no items
	NotFound     AnswerKind = "missing"  // 400, 404 or 410
	LastAgain    AnswerKind = "last"     // the last page again
	EarlierAgain AnswerKind = "earlier"  // an earlier page again
	Redirected   AnswerKind = "redirect" // to somewhere else
	ScriptOnly   AnswerKind = "script"   // the next link only calls a script
	BrokenOff    AnswerKind = "broken"   // a page of the list that stops in the middle
	OtherPage    AnswerKind = "other"    // a page or a reply of another shape, or an empty body
	Refused      AnswerKind = "refused"  // another HTTP error, a challenge, a login or a shell
	ErrorReply   AnswerKind = "errors"   // GraphQL's errors, for a page that the one before it named
	OverLimit    AnswerKind = "limit"    // there is more, past a limit that the user did not choose
)
