package gate

// Succeed makes g, which must not have fetched yet, the next of a gate that may still be in use.
// From then on both draw on the same budget for each host, at g's pace, so that a change of
// config lets no host be asked sooner or twice at once.
func (g *Gate) Succeed(old *Gate) {
	g.hosts = old.hosts
	if cap(g.slots) == cap(old.slots) {
		g.slots = old.slots
	}
	g.hosts.mu.Lock()
	defer g.hosts.mu.Unlock()
	g.hosts.network = new(g.network) // a copy, which does not keep g alive
	for _, h := range g.hosts.byName {
		g.hosts.setPace(h)
		h.mu.Lock()
		h.wakeFirst()
		h.mu.Unlock()
	}
}
