// Runs in a world of its own in every frame: it shares the page's DOM, but the page's scripts cannot
// see or change it. agent.go calls these functions.
globalThis.sujip = (() => {
  const identity = Math.random();
  const tooLarge = { tooLarge: true };

  // A clock or a ticker changes one element again and again. After a few times that is no longer
  // taken for loading, unless the element grows.
  let changes = 0, batch = 0, changed = new WeakMap();
  const loadingScripts = new Set();
  const observer = new MutationObserver(records => {
    batch++;
    for (const { target, type, addedNodes } of records) {
      const element = type === 'characterData' ? target.parentNode ?? target : target;
      const past = changed.get(element) ?? { times: 0, batch: 0, children: 0 };
      changed.set(element, past);
      if (past.batch === batch && !addedNodes[0]?.src) continue;
      past.batch = batch;
      if (++past.times <= 3 || element.childElementCount > past.children) changes++;
      past.children = Math.max(past.children, element.childElementCount ?? 0);
      for (const node of addedNodes) {
        if (node.localName === 'script' && node.src && !node.noModule) loadingScripts.add(node);
      }
    }
  });
  const observe = root => observer.observe(root, { subtree: true, childList: true, characterData: true });
  observe(document);

  // Nothing tells of a new shadow root, so they are looked for. findShadows reports whether the page has an open one.
  const shadows = new WeakSet();
  function findShadows(root = document) {
    let found = false;
    for (const { shadowRoot } of root.querySelectorAll('*')) {
      if (!shadowRoot) continue;
      if (!shadows.has(shadowRoot)) {
        shadows.add(shadowRoot);
        observe(shadowRoot);
        changes++;
      }
      findShadows(shadowRoot);
      found = true;
    }
    return found;
  }
  for (const type of ['load', 'error']) document.addEventListener(type, event => loadingScripts.delete(event.target), true);

  // Scroll events and IntersectionObservers fire with a frame. A hidden iframe gets no frames.
  const nextFrame = () => new Promise(done => {
    requestAnimationFrame(() => setTimeout(done));
    setTimeout(done, 250);
  });

  let measured = 0;
  async function probe(limit) {
    if (limit) await nextFrame();
    findShadows();
    if (limit && performance.now() - measured > 500) {
      if (document.documentElement?.outerHTML.length > limit) return tooLarge;
      measured = performance.now();
    }
    return {
      version: identity + ':' + changes,
      parsing: document.readyState === 'loading',
      pending: document.readyState !== 'complete' || loadingScripts.size > 0 || !dispatchEvent(new Event('sujip:pending', { cancelable: true })),
    };
  }

  function beginAction() {
    changed = new WeakMap();
    loadingScripts.clear();
    dispatchEvent(new Event('sujip:action'));
  }

  // copy returns the page's elements, and the same elements in a document where nothing loads or runs.
  function copy() {
    const inert = document.implementation.createHTMLDocument('');
    if (findShadows()) return flatCopy(inert);
    inert.documentElement.replaceWith(inert.importNode(document.documentElement, true));
    return [[...document.querySelectorAll('*')], [...inert.querySelectorAll('*')]];
  }

  // flatCopy is copy for a page with shadow roots. It is put together as it is shown: a host holds its root's
  // content, with its own children in their slots. Those that have no slot follow, hidden.
  function flatCopy(inert) {
    const originals = [], copies = [];
    function twinOf(node) {
      const twin = inert.importNode(node, node.localName === 'template');
      if (node.nodeType !== Node.ELEMENT_NODE) return twin;
      originals.push(node);
      copies.push(twin);
      if (node.localName !== 'template') addChildren(twin, (node.shadowRoot ?? node).childNodes);
      for (const child of node.shadowRoot ? node.children : []) {
        if (!child.assignedSlot) twin.appendChild(twinOf(child)).setAttribute('hidden', '');
      }
      return twin;
    }
    function addChildren(twin, children) {
      for (const child of children) {
        if (child instanceof HTMLSlotElement && child.getRootNode() !== document) {
          const assigned = child.assignedNodes();
          addChildren(twin, assigned.length > 0 ? assigned : child.childNodes);
        } else {
          twin.appendChild(twinOf(child));
        }
      }
    }
    inert.documentElement.replaceWith(twinOf(document.documentElement));
    return [originals, copies];
  }

  function written(root, limit) {
    const html = (document.compatMode === 'BackCompat' ? '' : '<!DOCTYPE html>') + (root?.outerHTML ?? '');
    return html.length > limit ? tooLarge : { url: location.href, html: html.toWellFormed(), charset: document.characterSet };
  }

  // A list that recycles its rows may move them by style, and leave them in any order in the DOM.
  function shuffledLists() {
    const moved = document.querySelectorAll('[style*="translate"], [style*="top"]');
    return [...new Set([...moved].map(row => row.parentElement))].flatMap(list => {
      const rows = [...list?.children ?? []];
      if (rows.length < 3 || !rows.every(row => getComputedStyle(row).position === 'absolute')) return [];
      const places = rows.map((row, index) => ({ index, box: row.getBoundingClientRect() }));
      places.sort((a, b) => a.box.top - b.box.top || a.box.left - b.box.left);
      return places.every((place, i) => place.index === i) ? [] : [{ list, order: places.map(place => place.index) }];
    });
  }

  function snapshot(limit, asShown) {
    const lists = asShown ? shuffledLists() : [];
    if (lists.length === 0 && !findShadows()) return written(document.documentElement, limit);
    const [elements, copies] = copy();
    for (const { list, order } of lists) {
      const twin = copies[elements.indexOf(list)], rows = [...twin?.children ?? []];
      if (rows.length === order.length) twin.append(...order.map(index => rows[index]));
    }
    return written(copies[0], limit);
  }

  // Selectors are matched in Go, so that they mean here what they mean in `fields`. numbered hands over
  // the page with a number on each element, and choose takes the numbers of the matches back.
  let elements = [], chosen = null;
  function numbered(limit, attribute) {
    if (!document.documentElement) return written(null, limit);
    if (document.documentElement.outerHTML.length > limit) return tooLarge;
    let copies;
    [elements, copies] = copy();
    copies.forEach((twin, number) => twin.setAttribute(attribute, number));
    return written(copies[0], 4 * limit);
  }

  const shown = element => element.checkVisibility({ visibilityProperty: true });
  const kinds = {
    any: () => true,
    frame: element => 'contentWindow' in element && Boolean(element.loading = 'eager'),
    control: element => shown(element) && !element.closest(':disabled, [aria-disabled=true]'),
  };
  function choose(numbers, kind) {
    chosen = numbers.map(number => elements[number]).find(element => element?.isConnected && kinds[kind](element)) ?? null;
    elements = [];
    return chosen !== null;
  }

  // The events go to the element itself, so a banner that covers it is not in the way.
  function click() {
    if (!chosen?.isConnected) return false;
    const box = chosen.getBoundingClientRect();
    // A selector may name the wrapper of the real control, which a pointer would have hit.
    const inner = chosen.matches('a, button, input, label, summary') ? [] : chosen.querySelectorAll('a, button');
    const target = inner.length === 1 && inner[0].textContent.trim() === chosen.textContent.trim() ? inner[0] : chosen;
    const at = { bubbles: true, cancelable: true, composed: true, view: window, clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
    target.closest('a[target=_blank], form[target=_blank]')?.removeAttribute('target');
    for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
      target.dispatchEvent(type.startsWith('pointer') ? new PointerEvent(type, { ...at, pointerType: 'mouse', isPrimary: true }) : new MouseEvent(type, at));
    }
    return true;
  }

  // fill returns what is wrong, or nothing.
  function fill(text) {
    chosen.focus();
    if (chosen.localName === 'select') {
      const option = [...chosen.options].find(option => option.value === text || option.text.trim() === text);
      if (!option) return 'has no such option';
      option.selected = true;
    } else if (chosen.matches('input, textarea')) {
      chosen.value = text;
    } else if (chosen.isContentEditable) {
      chosen.textContent = text;
    } else {
      return 'is not an input';
    }
    for (const event of [new InputEvent('input', { bubbles: true, composed: true }), new KeyboardEvent('keyup', { bubbles: true, composed: true }), new Event('change', { bubbles: true })]) {
      chosen.dispatchEvent(event);
    }
    return '';
  }

  // The end of a scroll is fixed as it starts, or an endless list would never let it end.
  let goals = [];
  function beginScroll() {
    const scrolls = element => element.scrollHeight > element.clientHeight + 2 && /auto|scroll/.test(getComputedStyle(element).overflowY);
    const area = element => element.clientWidth * element.clientHeight;
    const root = document.scrollingElement ?? document.documentElement;
    let boxes = [];
    if (chosen) {
      for (let element = chosen; element; element = element.assignedSlot ?? element.parentElement ?? element.getRootNode().host) boxes.push(element);
      boxes = boxes.filter(scrolls);
    } else {
      boxes = [...document.querySelectorAll('body, body *')].filter(scrolls).sort((a, b) => area(b) - area(a)).slice(0, 1);
    }
    goals = [...new Set([...boxes, root])].map(box => ({ box, end: box.scrollHeight }));
    if (goals.every(goal => room(goal) < 1)) { // a list too short to scroll may still be waiting for it
      for (const { box } of goals) (box === root ? document : box).dispatchEvent(new Event('scroll', { bubbles: box === root }));
    }
  }

  const room = ({ box, end }) => Math.min(end, box.scrollHeight) - box.clientHeight - box.scrollTop;

  // scroll moves down by less than a screen, so that every row is shown. It reports whether there is further to go.
  function scroll() {
    goals = goals.filter(goal => room(goal) >= 1);
    if (goals.length === 0) return false;
    const { box } = goals[0], from = box.scrollTop;
    box.scrollBy({ top: Math.ceil(Math.min(room(goals[0]), 0.9 * Math.min(box.clientHeight, innerHeight))), behavior: 'instant' });
    if (box.scrollTop === from || room(goals[0]) < 1) goals.shift();
    return goals.some(goal => room(goal) >= 1);
  }

  return { probe, beginAction, snapshot, numbered, choose, chosen: () => chosen, click, fill, beginScroll, scroll };
})();
