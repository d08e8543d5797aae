package model

// Step is a field's value after one of its steps, which is named by its key in the config.
type Step struct {
	Name  string
	Value Value
}
