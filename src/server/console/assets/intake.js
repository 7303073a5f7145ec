// The start page's form: files add up in a list, and whatever is refused stays there with its reason.

/** The most checks that the batch page takes. */
const BATCH = 200;

/** Offers to link the check to the order's last one, if that was sent back for revision. */
function suggestRevision(form) {
  const offer = form.querySelector("#revision");
  if ("asked" in offer.dataset) return;
  whileTyping(form.elements.order, (order) => `/revisable?${new URLSearchParams({ order })}`, (job) => {
    offer.hidden = !job;
    Object.assign(form.elements.revision_of, { checked: Boolean(job), value: job?.id ?? "" });
    offer.querySelector("bdi").textContent = job?.name ?? "";
  });
}

function acceptFiles(form) {
  suggestRevision(form);
  const input = form.querySelector("#files");
  const list = form.querySelector("#picked");
  const progress = form.querySelector("#progress");
  /** Each file that is yet to be sent, with the reason if it was refused. */
  const waiting = new Map();
  const sent = [];
  // A browser cannot keep chosen files for the next visit, so it asks before they are left behind.
  let sending = false;
  addEventListener("beforeunload", (event) => (sending || waiting.size) && event.preventDefault());
  const summary = () => {
    const jobs = sent.map((path) => path.split("/").pop()).join(" ");
    return sent.length === 1 ? sent[0] : sent.length > BATCH ? "/reports" : `/batch?${new URLSearchParams({ jobs })}`;
  };

  const show = () => {
    const rows = [...waiting].map(([file, problem]) => {
      const remove = element("button", { type: "button", className: "link", ariaLabel: `Remove ${file.name}` }, "Remove");
      remove.onclick = () => {
        waiting.delete(file);
        show();
        input.focus();
      };
      return element("li", {}, element("bdi", { className: "name" }, file.name), element("span", { className: "refused" }, problem), remove);
    });
    list.replaceChildren(...rows);
  };
  const add = (files) => {
    const same = (a, b) => a.name === b.name && a.size === b.size && a.lastModified === b.lastModified;
    for (const file of files) if (![...waiting.keys()].some((known) => same(known, file))) waiting.set(file, "");
    input.value = "";
    show();
  };
  input.addEventListener("change", () => add([...input.files]));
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
    add([...event.dataTransfer.files]);
  });

  const send = async () => {
    const fields = { ...Object.fromEntries(new FormData(form)), text: form.elements.text.value };
    const { text, ...particulars } = fields;
    const files = [...waiting.keys()];
    if (!files.length && !text.trim()) return showProblem(form, "Choose a file, or paste some text.");
    if (fields.revision_of && files.length + Boolean(text.trim()) > 1) {
      return showProblem(form, "A revision is one file, or one zip. Remove the others, or untick the revision.");
    }
    const problems = [];
    let signedOut;
    for (const [place, file] of files.entries()) {
      if (!waiting.has(file)) continue;
      progress.textContent = `Sending ${place + 1} of ${files.length}… Keep this page open.`;
      try {
        if (file.size > Number(form.dataset.limit)) throw new Error(`It is over the limit of ${form.dataset.limitText}.`);
        const address = `/checks/file?${new URLSearchParams({ ...particulars, name: file.name })}`;
        const response = await post(address, file, { headers: { "content-type": "application/octet-stream" } });
        sent.push(response.headers.get("location"));
        waiting.delete(file);
      } catch (error) {
        waiting.set(file, error.message);
        if (error.status === 401) signedOut = error;
      }
    }
    const refused = files.filter((file) => waiting.has(file)).length;
    if (refused) problems.push(`${plural(refused, "file")} could not be sent. `, ...(signedOut ? [...explain(signedOut), " "] : []));
    try {
      if (text.trim()) sent.push((await post(form.action, new URLSearchParams(fields))).headers.get("location"));
      if (form.elements.text.value.trim() === text.trim()) form.elements.text.value = "";
    } catch (error) {
      problems.push("The pasted text was not checked. ", ...(signedOut ? [] : explain(error)), " ");
    }
    progress.textContent = "";
    show();
    if (!problems.length && (waiting.size || form.elements.text.value)) problems.push("What you added meanwhile is not sent yet. Press Check again. ");
    if (!problems.length) {
      const target = sent.length && summary();
      [sent.length, sending] = [0, false];
      return target && location.assign(target);
    }
    if (sent.length) problems.push(element("a", { href: summary(), target: "_blank" }, `See the ${plural(sent.length, "check")} sent`), ".");
    showProblem(form, ...problems);
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    sending = true;
    whileSending(form, send).finally(() => (sending = false));
  });
}
