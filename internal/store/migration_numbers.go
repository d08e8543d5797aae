package store

import "context"

func addRunNumbers(context.Context, *Tx) error { return nil }
