// Helps to find things: names while they are typed, filters that keep the focus, and the differences of two documents.

/** Calls `show` with the answer for what a field holds, once the typing has paused. */
function whileTyping(input, address, show) {
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const typed = input.value;
      const answer = await fetch(address(typed)).then((response) => response.json()).catch(() => undefined);
      if (answer !== undefined && typed === input.value) show(answer, typed);
    }, 150);
  });
}

function suggestNames(input, place) {
  const list = element("datalist", { id: `suggestions-${place}` });
  document.body.append(list);
  input.setAttribute("list", list.id);
  input.autocomplete = "off";
  const address = (q) => `/suggestions?${new URLSearchParams({ kind: input.dataset.suggest, q })}`;
  // A browser hides an option unless its value or its label holds what was typed.
  const option = (name, typed) => element("option", { value: name, label: name.toLowerCase().includes(typed.toLowerCase()) ? "" : typed });
  whileTyping(input, address, (names, typed) => list.replaceChildren(...names.map((name) => option(name, typed))));
}

/** A choice with the mouse shows at once. The arrow keys only look through the choices, and Enter shows one. */
function narrowOnChange(control) {
  let byKeys = false;
  const show = () => {
    sessionStorage.setItem("focus", control.name);
    control.form.requestSubmit();
  };
  control.addEventListener("pointerdown", () => (byKeys = false));
  control.addEventListener("keydown", (event) => {
    byKeys = control.type !== "checkbox";
    if (event.key !== "Enter") return;
    event.preventDefault();
    show();
  });
  control.addEventListener("change", () => byKeys || show());
  if (sessionStorage.getItem("focus") !== control.name) return;
  sessionStorage.removeItem("focus");
  control.focus();
}

function stepThroughDifferences(root) {
  const differences = [...Map.groupBy(root.querySelectorAll("[data-difference]"), (node) => node.dataset.difference).values()];
  let at;
  const step = (by) => {
    if (!differences.length) return;
    for (const node of differences[at] ?? []) node.classList.remove("chosen");
    at = ((at ?? (by > 0 ? -1 : 0)) + by + differences.length) % differences.length;
    for (const node of differences[at]) node.classList.add("chosen");
    scrollBy(0, differences[at][0].getBoundingClientRect().top - innerHeight / 3);
    root.querySelector("[data-position]").textContent = `${grouped(at + 1)} of ${grouped(differences.length)}`;
  };
  for (const button of root.querySelectorAll("[data-step]")) button.onclick = () => step(Number(button.dataset.step));
  document.addEventListener("keydown", (event) => {
    const by = { n: 1, p: -1 }[event.key.toLowerCase()];
    if (by && isShortcut(event)) step(by);
  });
}
