// Keeps the chat fresh. Every page works without this. Asking for the version wakes no home.

const LOOK_MS = 1500, REST_MS = 10 * 60_000;
const live = document.getElementById("live"), resting = document.getElementById("resting");
const box = document.getElementById("end");
let touched = Date.now();

/** Only what has changed is replaced, so the focus stays, and a screen reader says only the news. */
async function refresh() {
  const answer = await fetch(location.pathname);
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("live");
  if (!fresh) return;
  const atEnd = box.getBoundingClientRect().top < innerHeight;
  const old = new Map([...live.children].map((each) => [each.id, each]));
  const wanted = [...fresh.children].map((each) => old.get(each.id)?.isEqualNode(each) ? old.get(each.id) : each);
  for (const each of old.values()) if (!wanted.includes(each)) each.remove();
  wanted.forEach((each, index) => {
    if (live.children[index] !== each) live.insertBefore(each, live.children[index] ?? null);
  });
  live.dataset.version = fresh.dataset.version;
  if (atEnd) box.form.scrollIntoView({ block: "nearest" });
}

async function watch() {
  resting.hidden = Date.now() - touched < REST_MS;
  if (resting.hidden && !document.hidden) {
    try {
      const answer = await fetch(`${location.pathname}/version`);
      if (answer.status === 401 || answer.status === 404) return;
      if ((await answer.json()).version > Number(live.dataset.version)) await refresh();
    } catch { /* the next look tries again */ }
  }
  setTimeout(watch, LOOK_MS);
}

if (live) {
  for (const name of ["pointerdown", "keydown", "focus"]) addEventListener(name, () => touched = Date.now());
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    box.form.requestSubmit();
  });
  setTimeout(watch, LOOK_MS);
}
