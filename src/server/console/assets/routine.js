// The firm's routine: ignoring a passage for good, and accepting many reports at once.

/** Gives each passage a button. The report's script may copy a passage, so the clicks are heard on the page. */
function offerToIgnore(address) {
  for (const passage of document.querySelectorAll(".passage[data-id]:has(.explanation)")) {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "link ignore" });
    button.dataset.ignorePassage = passage.dataset.id;
    button.textContent = "Always ignore this text";
    passage.querySelector(".explanation").append(" ", button);
  }
  document.addEventListener("click", async ({ target }) => {
    if (!target.dataset.ignorePassage) return;
    try {
      await post(address, new URLSearchParams({ passage: target.dataset.ignorePassage }));
      const list = Object.assign(document.createElement("a"), { href: "/archive/ignored", textContent: "Undo it there" });
      toast("ignored", "Later checks will ignore it; press “Check again” for this one. It is under Ignored texts. ", list, ".");
    } catch (error) {
      toast("bad", "Not ignored. ", ...explain(error));
    }
  });
}

/** The list is replaced while checks run, so the ticks are kept apart from it. */
function acceptTicked(form) {
  const ticked = new Set();
  const boxes = () => [...document.querySelectorAll("input.tick")];
  const show = () => {
    for (const box of boxes()) box.checked = ticked.has(box.value);
    const count = boxes().filter((box) => box.checked).length;
    form.elements.accept.disabled = !count;
    form.elements.all.checked = count > 0 && count === boxes().length;
  };
  document.addEventListener("change", ({ target }) => {
    const changed = target === form.elements.all ? boxes() : boxes().filter((box) => box === target);
    for (const box of changed) target.checked ? ticked.add(box.value) : ticked.delete(box.value);
    show();
  });
  new MutationObserver(show).observe(document.getElementById("content"), { childList: true });
  show();
}

for (const marker of document.querySelectorAll("[data-ignore]")) offerToIgnore(marker.dataset.ignore);
for (const form of document.querySelectorAll("#accept")) acceptTicked(form);
