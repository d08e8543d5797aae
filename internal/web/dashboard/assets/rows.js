// Shows a table's rows as its search is typed. The page works without this file.
"use strict";

{
  const form = document.getElementById("ask");
  const { q } = form.elements;
  let timer, asking;

  // The browser may bring the controls back as they were left, beside rows that were asked for with others.
  const agree = () => {
    const asked = new URLSearchParams(location.search);
    for (const control of form.elements) if (control.name) control.value = asked.get(control.name) ?? "";
  };

  const ask = async (changes) => {
    asking?.abort();
    const mine = (asking = new AbortController());
    const query = new URLSearchParams(new FormData(form));
    for (const [name, value] of Object.entries(changes)) query.set(name, value);
    for (const [name, value] of [...query]) if (!value.trim()) query.delete(name);
    const address = new URL(form.action);
    address.search = query;
    document.getElementById("answer").ariaBusy = "true";
    try {
      const reply = await fetch(address, { headers: { Accept: "text/html" }, signal: mine.signal });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      const answer = page.getElementById("answer");
      if (!answer) return location.assign(address); // The login has ended, or the server has more to say.
      document.getElementById("answer").replaceWith(answer);
      document.getElementById("language").href = page.getElementById("language").getAttribute("href");
      document.getElementById("announced").textContent = document.getElementById("count")?.textContent ?? "";
      document.getElementById("offline").hidden = true;
      history.replaceState(null, "", address);
    } catch {
      if (!mine.signal.aborted) document.getElementById("offline").hidden = false;
    }
  };

  q.addEventListener("input", (event) => {
    clearTimeout(timer);
    // A Hangul syllable that has only its first letter so far is in no text, and a condition waits until it is sent.
    const changes = {
      q: event.isComposing ? q.value.replace(/[ㄱ-ㅣ]+$/, "") : q.value,
      where: new URLSearchParams(location.search).get("where") ?? "",
    };
    timer = setTimeout(ask, 200, changes);
  });
  form.addEventListener("change", (event) => {
    if (!event.target.matches("select")) return;
    clearTimeout(timer);
    ask({});
  });
  form.addEventListener("submit", () => {
    clearTimeout(timer);
    asking?.abort();
  });
  addEventListener("pageshow", (event) => event.persisted && agree());
}
