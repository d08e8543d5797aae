// Runs among the page's own scripts, and notes the work that they have put off: timers, replies yet to
// be read, and messages to workers and sockets. It only watches, and changes no behaviour.
(() => {
  const pendingTimeout = 3000; // as in quiet.go
  const now = performance.now.bind(performance);
  // Work belongs to the action (loading, a click, a scroll) that led to it. A page's clocks and
  // carousels belong to its loading, and so hold up no later action.
  let action = 0, cause = null, askedUntil = 0;
  const timers = new Map(), calls = new Map();

  const wrap = (owner, name, apply) => {
    if (owner && typeof owner[name] === 'function') owner[name] = new Proxy(owner[name], { apply });
  };
  for (const [name, repeats] of [['setTimeout', false], ['setInterval', true]]) {
    wrap(window, name, (set, self, [run, delay, ...rest]) => {
      if (typeof run !== 'function' || delay > pendingTimeout) return set.call(self, run, delay, ...rest);
      const owner = cause ?? action;
      const id = set.call(self, function (...args) {
        if (!repeats) timers.delete(id);
        cause = owner;
        try { return run.apply(this, args); } finally { cause = null; }
      }, delay, ...rest);
      timers.set(id, owner);
      return id;
    });
  }
  for (const name of ['clearTimeout', 'clearInterval']) {
    wrap(window, name, (clear, self, args) => { timers.delete(args[0]); return clear.apply(self, args); });
  }

  const begin = () => {
    const key = {};
    calls.set(key, cause ?? action);
    return () => calls.delete(key);
  };
  const promised = (call, self, args) => call.apply(self, args).finally(begin());
  wrap(window, 'fetch', promised);
  for (const name of ['json', 'text', 'blob', 'arrayBuffer']) wrap(Response.prototype, name, promised);
  wrap(XMLHttpRequest.prototype, 'send', (send, request, args) => {
    request.addEventListener('loadend', begin(), { once: true });
    return send.apply(request, args);
  });

  // Nothing tells whether a worker or a socket has more to say.
  const ask = () => { if ((cause ?? action) === action) askedUntil = now() + pendingTimeout; };
  for (const [name, method] of [['Worker', 'postMessage'], ['WebSocket', 'send'], ['EventSource', '']]) {
    wrap(window[name].prototype, method, (call, self, args) => { ask(); return call.apply(self, args); });
    window[name] = new Proxy(window[name], { construct(...args) { ask(); return Reflect.construct(...args); } });
  }

  // Events are the only way to speak with agent.js.
  addEventListener('sujip:action', () => { action++; askedUntil = 0; });
  addEventListener('sujip:pending', event => {
    if (now() < askedUntil || [...timers.values(), ...calls.values()].includes(action)) event.preventDefault();
  });
})();
