// Saves a reviewer's verdicts, dismissals and notes without leaving the report.

/** Shows what is dismissed now, a colleague's work too. The next verdict is given on that score. */
function showDismissed({ words, score }) {
  document.querySelector("#verdict").elements.score.value = score;
  document.querySelector(".report").dispatchEvent(new CustomEvent("reviewed", { detail: words }));
}

function saveWorkOnPassages(root) {
  let saving = Promise.resolve();
  // One after another, so that a quick change of mind is stored last.
  const save = (address, fields, done) => {
    const body = new URLSearchParams({ ...fields, reviewer: document.querySelector("#verdict").elements.reviewer.value });
    saving = saving
      .then(async () => {
        done(await (await post(address, body, { keepalive: true })).json());
        toast("good", "Saved");
      })
      .catch((error) => toast("bad", "Not saved. ", ...explain(error)));
  };
  root.addEventListener("dismissed", ({ detail: { id, dismissed } }) => save(root.dataset.reviewable, { [dismissed ? "dismiss" : "restore"]: id }, showDismissed));
  root.addEventListener("noted", ({ detail: { id, note, saved } }) => save(root.dataset.notes, { passage: id, note }, () => saved(note)));
}

function saveVerdicts(form) {
  const { note, writer_note: writerNote, reviewer, seen, verdict } = form.elements;
  const notes = () => JSON.stringify([note.value, writerNote.value]);
  let saved = notes();
  reviewer.value ||= localStorage.getItem("reviewer") ?? "";
  addEventListener("beforeunload", (event) => notes() !== saved && event.preventDefault());
  document.addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() !== "v" || !isShortcut(event)) return;
    event.preventDefault();
    form.showPopover();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit(form.elements.then);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const fields = new URLSearchParams(new FormData(form, event.submitter));
    whileSending(form, async () => {
      try {
        const response = await post(form.action, fields);
        saved = notes();
        localStorage.setItem("reviewer", reviewer.value);
        location.assign(response.headers.get("location"));
      } catch (error) {
        // After a conflict, the daemon sends the form as it would have to be sent next.
        const again = error.page?.querySelector("form.alone");
        if (again) [seen.value, verdict.value] = [again.elements.seen.value, again.elements.verdict.value];
        if (again) showDismissed(JSON.parse(again.dataset.dismissed));
        showProblem(form, ...explain(error));
      }
    });
  });
}
