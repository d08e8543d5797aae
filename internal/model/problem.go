package model

// Problem is a failed fetch, a rejected item, a cause for doubt or a warning.
type Problem struct {
	URL     string `json:"url"`
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
	// A problem that the verdict found also comes as data, from which the Message is made.
	Finding Finding `json:"finding,omitempty"`
	Facts   *Facts  `json:"facts,omitempty"`
	Advice  Advice  `json:"advice,omitempty"`
	// Held is on the first problem of a run that could be accepted.
	Held *Held `json:"held,omitempty"`
}

// Finding says exactly what the verdict saw. Several findings share a Reason.
type Finding string

// Advice is the kind of step that is most likely to mend a problem.
type Advice string

// The kinds of advice.
const (
	AdviseLook   Advice = "look"   // at the page, and accept the read if it is right
	AdviseRepair Advice = "repair" // the selectors
	AdviseConfig Advice = "config" // set the key that the message names
)

// Facts are what a finding is about. Each finding uses a few of them.
type Facts struct {
	Field    string    `json:"field,omitempty"`
	Count    int       `json:"count,omitempty"`
	Of       int       `json:"of,omitempty"`
	Usual    int       `json:"usual,omitempty"`
	Seen     string    `json:"seen,omitempty"` // collected text
	Why      string    `json:"why,omitempty"`
	Names    []string  `json:"names,omitempty"` // of fields or query parameters
	Examples []Example `json:"examples,omitempty"`
}

// MaxExamples is how many examples a problem shows.
const MaxExamples = 3

// Example is one row's value, before and after.
type Example struct {
	Row    string `json:"row"`
	Before string `json:"before"`
	After  string `json:"after"`
}
