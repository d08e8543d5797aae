package store

import "context"

func addPostingState(context.Context, *Tx) error { return nil }
