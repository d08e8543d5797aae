// Keeps a page's health current by fetching the page again. The pages work without this file.
"use strict";

const pauses = { busy: 1000, idle: 10000 };
let timer, latest;

// Changes only what differs, so that focus, a selection and typed text stay where they are.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.nodeType !== Node.ELEMENT_NODE) return old.replaceWith(fresh);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const children = [...fresh.childNodes];
  children.forEach((child, at) => {
    // An element with an id stays itself when its place changes: a button must not come to run another source.
    let present = old.childNodes[at];
    const same = child.id && document.getElementById(child.id);
    if (same && same !== present && same.parentNode === old) present = old.insertBefore(same, present);
    if (present && (present.id || "") === (child.id || "")) morph(present, child);
    else old.insertBefore(child, present || null);
  });
  while (old.childNodes.length > children.length) old.lastChild.remove();
}

function watch() {
  clearTimeout(timer);
  const watched = document.querySelector("[data-watch]");
  if (watched && !document.hidden) timer = setTimeout(refresh, pauses[watched.dataset.watch || "idle"]);
}

async function refresh() {
  clearTimeout(timer);
  const mine = (latest = {});
  let page, failure;
  try {
    const reply = await fetch(location.href, { headers: { Accept: "text/html" }, signal: AbortSignal.timeout(15000) });
    if (reply.redirected || reply.status === 404) return location.reload(); // the login has ended, or the source is gone
    const parsed = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (reply.ok) page = parsed;
    else failure = parsed.getElementById("outages"); // an error page still says what sujip's trouble is
  } catch {
    // The notice says so.
  }
  if (mine !== latest) return;
  document.getElementById("offline").hidden = Boolean(page || failure?.children.length);
  if (failure) morph(document.getElementById("outages"), failure);
  if (page) {
    const focused = document.activeElement;
    document.title = page.title;
    for (const part of page.querySelectorAll("[data-live]")) morph(document.getElementById(part.id), part);
    if (document.activeElement !== focused) focused.focus({ preventScroll: true });
  }
  watch();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const button = form.querySelector("button");
  if (button?.hasAttribute("aria-disabled")) return event.preventDefault();
  if (form.matches("[data-slow], [data-stay]")) button.setAttribute("aria-disabled", "true");
  if (!form.matches("[data-stay]")) return;
  event.preventDefault();
  const reply = await fetch(form.action, { method: "POST", redirect: "manual" }).catch(() => null);
  if (reply && reply.type !== "opaqueredirect") form.submit(); // to show the refusal as a page
  else refresh();
});

// The back button may bring a form back as it was left.
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("[data-slow] button")) button.removeAttribute("aria-disabled");
});
document.addEventListener("visibilitychange", () => (document.hidden || !document.querySelector("[data-watch]") ? watch() : refresh()));
watch();
