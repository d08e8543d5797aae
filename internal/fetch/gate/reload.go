package gate

// ShareLimits makes g, which must not have fetched yet, take over from a gate that may still be in use.
// From then on both draw on the same limits for each host, at g's pace, so that a change of
// config lets no host be asked sooner or twice at once.
func (g *Gate) ShareLimits(old *Gate) {
	g.hosts = old.hosts
	if cap(g.inFlight) == cap(old.inFlight) {
		g.inFlight = old.inFlight
	}
	if g.budget.total == old.budget.total {
		g.budget = old.budget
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
