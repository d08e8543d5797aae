package store

import "context"

func addJournal(context.Context, *Tx) error { return nil }
