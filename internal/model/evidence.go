package model

import "encoding/json"

// Evidence is the page that raised doubt.
type Evidence struct {
	URL    string `json:"url"`
	Text   string `json:"text"`
	Repair string `json:"repair,omitempty"` // a proposed change to the source, as a diff
}

// Sample is a page that becomes Evidence if its read is not ok. Its text is only worked out when it
// is kept or sent through Redis, so that a healthy run in one process does not pay for it.
type Sample struct{ Evidence func() Evidence }

// MarshalJSON writes the Evidence.
func (s *Sample) MarshalJSON() ([]byte, error) { return json.Marshal(s.Evidence()) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Sample) UnmarshalJSON(text []byte) error {
	var evidence Evidence
	err := json.Unmarshal(text, &evidence)
	s.Evidence = func() Evidence { return evidence }
	return err
}
