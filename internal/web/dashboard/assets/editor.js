// Lets a person point at the page, and sends the editor's form without leaving it. The form works without this file.
// It uses morph of live.js.
"use strict";

const form = document.getElementById("editor");
const stage = document.getElementById("stage");
const frame = stage?.querySelector("iframe");
let sending = Promise.resolve();
let current; // the element that a click or Enter would pick

// Each change waits for the one before it, so that it is made on the form that came back.
function send(more = {}) {
  sending = sending.then(async () => {
    form.setAttribute("aria-busy", "true");
    try {
      await exchange(more);
      document.getElementById("offline").hidden = true;
    } catch {
      document.getElementById("offline").hidden = false;
    }
    form.removeAttribute("aria-busy");
  });
}

async function exchange(more) {
  const body = new URLSearchParams(new FormData(form));
  for (const [name, value] of Object.entries(more)) body.set(name, value);
  const sent = new Map([...form.elements].map((control) => [control, control.value]));
  const reply = await fetch(form.action, { method: "POST", body, headers: { Accept: "text/html" } });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!page.getElementById("editor")) {
    location.assign(reply.url); // it is saved, or the editor or the login has ended
    return new Promise(() => {});
  }
  if (!reply.ok) {
    morph(document.getElementById("refusal"), page.getElementById("refusal"));
    return;
  }
  const chosen = form.querySelector("[name=target]:checked")?.value;
  const known = form.querySelectorAll("[data-field]").length;
  for (const part of page.querySelectorAll("[data-part]")) morph(document.getElementById(part.id), part);
  // Controls show what the server made of them, but for what was typed meanwhile, and a new field that is only half typed.
  const added = form.querySelectorAll("[data-field]").length > known;
  for (const control of form.querySelectorAll("input, select")) {
    if (control.type === "radio") control.checked = chosen === body.get("target") || !chosen ? control.defaultChecked : control.value === chosen;
    else if ((sent.has(control) && sent.get(control) !== control.value) || (control.closest("#more") && !added)) continue;
    else if (control.options) control.selectedIndex = Math.max(0, [...control.options].findIndex((option) => option.defaultSelected));
    else control.value = control.defaultValue;
  }
  showHint();
  mark();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.submitter?.name ? { [event.submitter.name]: event.submitter.value } : {});
});
form.addEventListener("change", (event) => {
  if (event.target.name === "target") showHint();
  else send();
});

function showHint() {
  const hint = form.querySelector("[name=target]:checked")?.dataset.hint;
  if (hint) document.getElementById("hint").textContent = hint;
}

// Outlines the items, and names the elements that fields read.
function mark() {
  const page = frame?.contentDocument;
  if (!page?.body) return;
  const { items, fields } = JSON.parse(document.getElementById("rows").dataset.marks);
  const listed = new Set(items);
  for (const element of page.querySelectorAll("[data-n]")) {
    const names = fields?.[element.dataset.n];
    element.classList.toggle("item", listed.has(Number(element.dataset.n)));
    if (names) element.dataset.fields = names.join(" · ");
    else delete element.dataset.fields;
  }
  fit();
}

// The frame is as large as its page, and the stage scrolls. So the page gets no events at all.
function fit() {
  const root = frame.contentDocument.documentElement;
  frame.style.width = "";
  frame.style.width = `${root.scrollWidth}px`;
  frame.style.height = `${Math.max(root.offsetHeight, stage.clientHeight)}px`;
}

function highlight(element) {
  current?.classList.remove("current");
  (current = element)?.classList.add("current");
}

function elementAt(event) {
  const box = frame.getBoundingClientRect();
  return frame.contentDocument.elementFromPoint(event.clientX - box.left, event.clientY - box.top)?.closest("[data-n]");
}

function reveal(element, margin) {
  const { top, bottom } = element.getBoundingClientRect();
  if (top < stage.scrollTop || bottom > stage.scrollTop + stage.clientHeight) stage.scrollTop = top - margin;
}

// Returns what the keyboard steps through: each element with text of its own, and each picture.
function values() {
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  return [...frame.contentDocument.querySelectorAll("[data-n]")].filter((element) => element.matches(".picture") || hasText(element));
}

function step(by) {
  const all = values();
  let at = all.indexOf(current) + by;
  if (!all.includes(current)) at = all.findIndex((element) => element.getBoundingClientRect().top >= stage.scrollTop);
  highlight(all[Math.min(Math.max(at, 0), all.length - 1)]);
  if (!current) return;
  reveal(current, stage.clientHeight / 2);
  document.getElementById("spoken").textContent = current.textContent.slice(0, 200);
}

function begin() {
  stage.classList.add("pointing");
  mark();
  const first = frame.contentDocument.querySelector(".item");
  if (first) stage.scrollTop = first.getBoundingClientRect().top - 56;
}

if (stage) {
  showHint();
  frame.addEventListener("load", begin);
  if (frame.contentDocument.readyState === "complete" && frame.contentDocument.querySelector("[data-n]")) begin();
  addEventListener("resize", fit);
  stage.addEventListener("pointermove", (event) => highlight(elementAt(event)));
  stage.addEventListener("pointerleave", () => highlight(null));
  stage.addEventListener("click", (event) => {
    const element = elementAt(event);
    if (element && event.detail < 2) send({ element: element.dataset.n });
  });
  stage.addEventListener("keydown", (event) => {
    const by = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 20, PageUp: -20 }[event.key];
    if (by) step(by);
    else if (event.key === "Enter" && current) send({ element: current.dataset.n });
    else return;
    event.preventDefault();
  });
}
