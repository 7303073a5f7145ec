// The console's few moving parts: uploads, pages that keep themselves fresh, and saving dismissals.
"use strict";

const UNREACHABLE = "corpusd cannot be reached. Check the connection, and try again.";
const parse = (text) => new DOMParser().parseFromString(text, "text/html");

let toastTimer;
function toast(message, tone) {
  const node = document.getElementById("toast");
  Object.assign(node, { hidden: !message, className: `notice ${tone}`, textContent: message });
  clearTimeout(toastTimer);
  if (tone !== "bad") toastTimer = setTimeout(() => (node.hidden = true), 2500);
}

/** Posts, and throws the daemon's own words if it refuses. */
async function post(address, body, options) {
  const response = await fetch(address, { method: "POST", body, ...options }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const text = await response.text();
  throw new Error(parse(text).querySelector("[data-error]")?.textContent ?? text);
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
    if (lost || text === null) toast(text === null ? "corpusd is not answering, so this page may be out of date." : "", "bad");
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

function acceptFiles(form) {
  const input = form.querySelector("#files");
  const picked = form.querySelector("#picked");
  const button = form.querySelector("button.primary");
  const show = () => {
    const names = [...input.files].map((file) => file.name);
    picked.textContent = names.length > 3 ? `${names.length} files are ready` : names.join(", ");
    if (names.length) button.focus();
  };
  input.addEventListener("change", show);
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    document.body.classList.remove("dragging");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    input.files = event.dataTransfer.files;
    show();
  });

  form.addEventListener("submit", async (event) => {
    const files = [...input.files];
    const fields = Object.fromEntries(new FormData(form));
    const { text, ...particulars } = fields;
    if (!files.length && text.trim()) return;
    event.preventDefault();
    if (!files.length) return toast("Choose a file, or paste some text.", "warn");

    button.disabled = true;
    const pages = [];
    const refused = new DataTransfer();
    const problems = [];
    for (const [place, file] of files.entries()) {
      picked.textContent = `Sending ${place + 1} of ${files.length}…`;
      try {
        if (file.size > Number(form.dataset.limit)) throw new Error(`It is over the limit of ${form.dataset.limitText}.`);
        const address = `/checks/file?${new URLSearchParams({ ...particulars, name: file.name })}`;
        const response = await post(address, file, { headers: { "content-type": "application/octet-stream" } });
        pages.push(response.headers.get("location"));
      } catch (error) {
        refused.items.add(file);
        problems.push(`${file.name} was not checked. ${error.message}`);
      }
    }
    input.files = refused.files;
    if (!problems.length && text.trim()) {
      const response = await post(form.action, new URLSearchParams(fields)).catch((error) => {
        problems.push(`The pasted text was not checked. ${error.message}`);
      });
      if (response) pages.push(response.url);
    }
    button.disabled = false;
    show();
    if (!problems.length) return location.assign(pages.length === 1 ? pages[0] : "/reports");
    toast([...problems, pages.length ? "The others are under Reports." : ""].join(" "), "bad");
  });
}

function saveDismissals(root) {
  let saving = Promise.resolve();
  root.addEventListener("dismissed", ({ detail: { ids, dismissed, undo } }) => {
    const body = new URLSearchParams({ [dismissed ? "dismiss" : "restore"]: ids.join(" ") });
    // One after another, so that a quick change of mind is stored last.
    saving = saving
      .then(() => post(root.dataset.reviewable, body, { keepalive: true }))
      .then(() => toast("Saved", "good"))
      .catch((error) => {
        undo();
        toast(`Not saved. ${error.message}`, "bad");
      });
  });
}

for (const live of document.querySelectorAll("#live")) keepFresh(live);
for (const form of document.querySelectorAll("#check")) acceptFiles(form);
for (const root of document.querySelectorAll("[data-reviewable]")) saveDismissals(root);
for (const link of document.querySelectorAll("a[data-document]")) {
  link.href = `/archive/document?${new URLSearchParams({ id: link.dataset.document })}`;
}
localiseTimes(document);

document.addEventListener("submit", (event) => {
  if (event.target.dataset.confirm && !confirm(event.target.dataset.confirm)) event.preventDefault();
  leaving = !event.defaultPrevented;
});
addEventListener("pageshow", () => (leaving = false));
for (const menu of document.querySelectorAll(".menu")) {
  document.addEventListener("click", (event) => event.target.closest(".menu summary") || (menu.open = false));
  menu.addEventListener("keydown", (event) => event.key === "Escape" && (menu.open = false));
}
