// Sets each page up: live parts, saved dismissals, and the links that a report file cannot have.

let toastTimer;
function toast(tone, ...words) {
  const node = document.getElementById("toast");
  Object.assign(node, { hidden: !words[0], className: `notice ${tone}` }).replaceChildren(...words);
  clearTimeout(toastTimer);
  if (tone === "good") toastTimer = setTimeout(() => (node.hidden = true), 2500);
}

function localiseTimes(root) {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of root.querySelectorAll("time")) {
    time.title = time.textContent;
    time.textContent = format.format(new Date(time.dateTime));
  }
}

/** A form has been sent. A reload would now abort the way to its answer. */
let leaving = false;

/** Fetches the page again for as long as its live part asks for that: soon at first, since most checks are quick. */
async function keepFresh(live) {
  let shown = live.outerHTML;
  let lost = false;
  for (let pause = 150; "live" in live.dataset; pause = Math.min(pause * 2, 2000)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (document.hidden) continue;
    const response = await fetch(location.href).catch(() => null);
    const text = response && response.status < 500 ? await response.text().catch(() => null) : null;
    if (leaving) continue;
    if (lost || text === null) toast("bad", text === null ? "corpusd is not answering, so this page may be out of date." : "");
    lost = text === null;
    if (lost) continue;
    const fresh = parse(text).getElementById("live");
    if (!fresh) return location.reload();
    if (fresh.outerHTML === shown) continue;
    shown = fresh.outerHTML;
    const focused = live.contains(document.activeElement) && document.activeElement.id;
    live.replaceWith(fresh);
    localiseTimes((live = fresh));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
}

/** Takes the sentence that the reviewer has selected along. Pressing a button can clear the selection. */
function askAboutSelection(form) {
  document.addEventListener("selectionchange", () => {
    const selection = getSelection();
    const inText = selection.anchorNode?.parentElement?.closest(".text");
    if (inText) form.elements.text.value = selection.toString();
  });
}

for (const live of document.querySelectorAll("#live")) keepFresh(live);
for (const form of document.querySelectorAll("#check")) acceptFiles(form);
for (const form of document.querySelectorAll("#verdict")) saveVerdicts(form);
for (const form of document.querySelectorAll("#why-not")) askAboutSelection(form);
for (const root of document.querySelectorAll("[data-reviewable]")) saveWorkOnPassages(root);
for (const root of document.querySelectorAll("#differences")) stepThroughDifferences(root);
document.querySelectorAll("[data-suggest]").forEach(suggestNames);
// Whoever signs in next may be someone else.
if (document.querySelector(".sign-in")) localStorage.removeItem("reviewer");
for (const link of document.querySelectorAll("a[data-document]")) {
  const { document: id, version, place = "" } = link.dataset;
  link.href = `/archive/document?${new URLSearchParams({ id, version, place })}`;
}
for (const page of ["order", "writer"]) {
  for (const link of document.querySelectorAll(`a[data-${page}]`)) {
    link.href = `/archive/${page}?${new URLSearchParams({ id: link.dataset[page] })}`;
  }
}
document.querySelectorAll(".narrowing :is(select, [type=checkbox])").forEach(narrowOnChange);
for (const text of document.querySelectorAll("[data-open-at-mark]")) {
  text.querySelectorAll("mark")[text.dataset.openAtMark]?.scrollIntoView({ block: "center" });
}
localiseTimes(document);

document.addEventListener("submit", (event) => {
  if (event.target.dataset.confirm && !confirm(event.target.dataset.confirm)) event.preventDefault();
  leaving = !event.defaultPrevented;
  if (leaving && event.submitter?.dataset.busy) toast("busy", event.submitter.dataset.busy);
});
addEventListener("pageshow", () => (leaving = false));
for (const menu of document.querySelectorAll(".menu")) {
  document.addEventListener("click", (event) => event.target.closest(".menu summary") || (menu.open = false));
  menu.addEventListener("keydown", (event) => event.key === "Escape" && (menu.open = false));
}
