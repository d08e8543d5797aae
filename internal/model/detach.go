package model

import "context"

type parentKey struct{}

// Detach returns a context for a write that must finish even if ctx ends. Unlike context.WithoutCancel,
// it remembers ctx, so that the write can still give up a wait that precedes it: see Attached.
func Detach(ctx context.Context) context.Context {
	return context.WithValue(context.WithoutCancel(ctx), parentKey{}, Attached(ctx))
}

// Attached returns the context that Detach was given, or else ctx itself.
func Attached(ctx context.Context) context.Context {
	if parent, ok := ctx.Value(parentKey{}).(context.Context); ok && ctx.Done() == nil {
		return parent
	}
	return ctx
}
