// Brings a report to life: choosing passages, switching matches off, and asking the console to save a reviewer's work.
// It never writes markup, so a document's text cannot become any.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The second click of a double click would undo the first. */
const once = (action) => (event) => event.detail > 1 || action();

function readPassage(node) {
  const data = node.dataset;
  return {
    node,
    id: Number(data.id),
    group: Number(data.group),
    rank: Number(data.rank),
    colour: node.classList[1],
    kind: `k${data.kind}`,
    span: JSON.parse(data.span),
    words: Number(data.words),
    cells: [],
  };
}

const marksOf = (passage) => passage.cells.flatMap((cell) => cell.marks);

class Report {
  constructor(root, number) {
    this.root = root;
    this.number = number;
    this.counted = Number(root.dataset.counted);
    this.matched = Number(root.dataset.matched);
    // In the order of the text.
    this.passages = this.all(".passage").map(readPassage);
    this.cells = readCells(root.dataset.cells, this.passages);
    this.marks = this.all(".text mark").map((node) => ({ node, at: Number(node.dataset.at), cell: this.cells[node.dataset.cell] }));
    for (const mark of this.marks) mark.cell.marks.push(mark);
    this.bars = new Map(this.all(".strip rect").map((node) => [Number(node.dataset.passage), node]));
    this.viewer = this.one("[data-viewer]");
    this.switches = this.all("[data-count], [data-credit]");
    this.chosen = null;
    /** Notes for the writer that are being typed, by passage. */
    this.drafts = new Map();
    this.reviewable = Boolean(root.closest("[data-reviewable]"));
    root.classList.add("live");
    root.addEventListener("click", (event) => this.click(event));
    if (!this.passages.length) return;
    root.addEventListener("reviewed", ({ detail }) => this.setDismissed(detail));
    addEventListener("beforeunload", (event) => [...this.drafts].some(([passage, text]) => text !== this.noteOf(passage).textContent) && event.preventDefault());

    // A report that was cut to fit a message lacks passages, and any recount of it would be too low.
    this.whole = this.cells.reduce((words, cell) => words + cell.size, 0) === this.matched;
    this.one("[data-fixed]").hidden = this.whole;
    for (const input of [...this.switches, this.one("[data-shortest]")]) {
      input.disabled = !this.whole;
      input.addEventListener("input", () => this.update());
    }
    this.resume(history.state?.[number]);
  }

  one(selector) {
    return this.root.querySelector(selector);
  }

  all(selector) {
    return [...this.root.querySelectorAll(selector)];
  }

  /** Keeps the switches and the passage with this entry of the browser's history, for the way back from a source. */
  remember() {
    const state = { switches: this.switches.map((input) => input.checked), shortest: this.one("[data-shortest]").value, chosen: this.chosen?.id };
    // A browser refuses this when a key is held down for long.
    try { history.replaceState({ ...history.state, [this.number]: state }, ""); } catch {}
  }

  resume(state) {
    if (performance.getEntriesByType("navigation")[0]?.type !== "back_forward") state = undefined;
    for (const [place, input] of this.switches.entries()) input.checked = state?.switches[place] ?? true;
    this.one("[data-shortest]").value = state?.shortest ?? "";
    this.update();
    const chosen = this.stops.find((passage) => passage.id === state?.chosen);
    if (chosen) this.choose(chosen);
  }

  update() {
    const isOn = (inputs, key) => new Map(inputs.map((input) => [Number(key(input)), input.checked]));
    const groups = isOn(this.all("[data-count]"), (input) => input.closest("[data-group]").dataset.group);
    const credits = isOn(this.all("[data-credit]"), (input) => input.dataset.credit);
    const shortest = Number(this.one("[data-shortest]").value);
    for (const passage of this.passages) {
      const cells = passage.cells.filter((cell) => credits.get(cell.credit));
      passage.on = groups.get(passage.group) && passage.words >= shortest && cells.length > 0;
      passage.dismissed = passage.cells.length > 0 && passage.cells.every((cell) => cell.dismissed);
    }
    for (const cell of this.cells) cell.owner = credits.get(cell.credit) ? cell.shownBy.find((passage) => passage.on) : undefined;

    const dismissed = this.passages.filter((passage) => passage.dismissed);
    const off = [...groups].filter(([, on]) => !on).map(([group]) => group);
    const switches = [
      off.length && `source ${off.join(", ")}`,
      ...this.all("[data-credit]:not(:checked)").map((input) => `“${input.nextElementSibling.firstChild.textContent}”`),
      shortest > 0 && `matches under ${plural(shortest, "word")}`,
    ].filter(Boolean);
    const dismissals = dismissed.length ? [plural(dismissed.length, "dismissed passage")] : this.cells.some((cell) => cell.dismissed) ? ["the dismissed words"] : [];
    if (this.whole) this.showScore(groups, [...dismissals, ...switches], switches.length > 0);
    this.listDismissed(dismissed);
    this.paint();
    this.choose(this.chosen?.on ? this.chosen : null, false);
  }

  showScore(groups, leftOut, switched) {
    const { totals, byGroup } = addUp(this.cells, (group) => groups.get(group));
    for (const node of this.all("[data-score]")) node.textContent = percent(totals.matched, this.counted);
    const verb = totals.matched === 1 ? "matches" : "match";
    this.one("[data-meaning]").textContent = totals.matched
      ? `${grouped(totals.matched)} of the ${plural(this.counted, "word")} checked ${verb} ${plural(byGroup.size, "source")}.`
      : `Every match is ${switched ? "switched off or " : ""}dismissed.`;
    Object.assign(this.one("[data-changed]"), {
      hidden: !leftOut.length,
      textContent: `Without ${leftOut.join("; ")}. With every match counted, the score is ${percent(this.matched, this.counted)}.`,
    });
    for (const row of this.all("[data-split]")) {
      const words = totals[row.dataset.split];
      row.classList.toggle("none", words === 0);
      row.querySelector("[data-words]").textContent = grouped(words);
      row.querySelector("[data-share]").textContent = percent(words, this.counted);
    }
    for (const row of this.all(".sources [data-group]")) {
      const group = Number(row.dataset.group);
      row.classList.toggle("off", !groups.get(group));
      if (groups.get(group)) row.querySelector("[data-share]").textContent = percent(byGroup.get(group) ?? 0, this.counted);
    }
  }

  listDismissed(dismissed) {
    const entry = (passage) => {
      const opening = marksOf(passage).slice(0, 20).map((mark) => mark.node.textContent).join("");
      const words = element("strong", {}, plural(passage.words, "word"));
      const open = element("button", { type: "button" }, words, " ", element("bdi", {}, opening.slice(0, 80)));
      open.dataset.go = passage.id;
      const row = element("li", { className: passage.colour }, element("span", { className: "badge" }, String(passage.group)), open);
      if (this.reviewable) row.append(element("button", { type: "button", className: "link", onclick: once(() => this.dismiss(passage)) }, "Undo"));
      return row;
    };
    this.one("[data-dismissals]").hidden = !dismissed.length;
    this.one("[data-dismissals] ol").replaceChildren(...dismissed.map(entry));
    for (const button of this.all("[data-shortlist] [data-go]")) {
      const passage = this.named(button);
      button.parentNode.hidden = passage.dismissed || !passage.on;
    }
    for (const list of this.all("[data-shortlist]")) list.hidden = !list.querySelector("li:not([hidden])");
  }

  named(button) {
    return this.passages.find((passage) => passage.id === Number(button.dataset.go));
  }

  paint() {
    let previous;
    for (const mark of this.marks) {
      const { owner } = mark.cell;
      this.dress(mark, owner);
      const label = owner && owner !== previous ? String(owner.group) : undefined;
      if (label === undefined) delete mark.node.dataset.source;
      else if (label !== mark.node.dataset.source) mark.node.dataset.source = label;
      previous = owner;
    }
    for (const passage of this.passages) {
      passage.node.classList.toggle("off", !passage.on);
      passage.node.toggleAttribute("data-dismissed", passage.dismissed);
      this.bars.get(passage.id).classList.toggle("off", !passage.on);
      this.bars.get(passage.id).classList.toggle("dismissed", passage.dismissed);
    }
    this.stops = this.passages.filter((passage) => passage.on);
  }

  dress(mark, passage, extra = "") {
    const look = !mark.cell.owner ? "off" : (mark.cell.dismissed ? "dismissed" : `${passage.colour} ${passage.kind}`) + extra;
    if (mark.node.className !== look) mark.node.className = look;
  }

  choose(passage, scroll = true) {
    if (this.chosen) {
      for (const mark of marksOf(this.chosen)) this.dress(mark, mark.cell.owner);
      this.bars.get(this.chosen.id).classList.remove("chosen");
    }
    this.chosen = passage;
    this.remember();
    this.viewer.hidden = !passage;
    this.one("[data-prompt]").hidden = Boolean(passage);
    this.one("[data-position]").textContent = passage
      ? `${grouped(this.place() + 1)} of ${grouped(this.stops.length)}`
      : plural(this.stops.length, "passage");
    if (!passage) return;

    this.stopShowingFlagged();
    const marks = marksOf(passage);
    const differences = JSON.parse(passage.node.dataset.differences);
    let next = 0;
    for (const mark of marks) {
      while (differences[next]?.[1] <= mark.at) next++;
      this.dress(mark, passage, differences[next]?.[0] <= mark.at ? " chosen differs" : " chosen");
    }
    this.bars.get(passage.id).classList.add("chosen");

    const focused = this.viewer.contains(document.activeElement);
    const close = element("button", { type: "button", className: "close", ariaLabel: "Close", title: "Close (Esc)" }, "×");
    close.onclick = () => this.choose(null);
    this.viewer.replaceChildren(passage.node.cloneNode(true), this.footer(passage), close);
    if (focused) (this.viewer.querySelector("textarea, [data-dismiss]") ?? close).focus({ preventScroll: true });
    if (scroll) this.reveal(marks[0]?.node);
  }

  /** Scrolls no further than it takes to show the source, and the mark's first line. */
  reveal(mark) {
    this.viewer.parentNode.scrollTop = this.viewer.scrollTop = 0;
    const toolbar = () => this.one(".toolbar").getBoundingClientRect();
    const pane = () => this.viewer.getBoundingClientRect();
    const isSheet = getComputedStyle(this.viewer).position === "fixed";
    // The pane is only whole once the summary has left the window.
    if (!isSheet && pane().bottom - innerHeight > 1) scrollBy(0, Math.min(pane().bottom - innerHeight + 16, toolbar().top));
    // In a long text this lays the paragraph out, so that its lines can be measured.
    mark?.scrollIntoView({ block: "nearest" });
    const line = mark?.getClientRects()[0];
    const [top, bottom] = [toolbar().height + 16, isSheet ? pane().top : innerHeight];
    if (line && (line.top < top || line.bottom > bottom)) scrollBy(0, line.top - top);
    // At the very end of the page, the pane would slide under the toolbar.
    if (!isSheet && toolbar().bottom - pane().top > 1) scrollBy(0, pane().top - toolbar().bottom);
  }

  place() {
    return this.stops.indexOf(this.chosen);
  }

  noteOf(passage) {
    return passage.node.querySelector(".for-writer .note");
  }

  footer(passage) {
    const footer = element("footer");
    if (!this.reviewable) return footer;
    if (this.drafts.has(passage)) {
      footer.append(this.noteForm(passage));
      return footer;
    }
    const dismiss = element("button", { type: "button", onclick: once(() => this.dismiss(passage)) }, passage.dismissed ? "Count it again" : "Dismiss this passage");
    Object.assign(dismiss, { title: "For every source that holds these words (D)", ariaKeyShortcuts: "d" }).dataset.dismiss = "";
    const note = element("button", { type: "button", className: "add-note" }, "Note for the writer");
    note.onclick = () => {
      this.drafts.set(passage, this.noteOf(passage).textContent);
      this.choose(passage, false);
      this.viewer.querySelector("textarea").focus();
    };
    footer.append(dismiss, note);
    return footer;
  }

  noteForm(passage) {
    const field = element("textarea", { rows: 2, ariaLabel: "Note for the writer", value: this.drafts.get(passage) });
    field.oninput = () => this.drafts.set(passage, field.value);
    const end = () => {
      this.drafts.delete(passage);
      this.choose(this.chosen, false);
    };
    const saved = (note) => {
      this.noteOf(passage).textContent = note;
      this.noteOf(passage).parentNode.hidden = !note;
      end();
    };
    const form = element("form", { className: "passage-note" }, field, element("button", { className: "primary" }, "Save"));
    form.append(element("button", { type: "button", onclick: end }, "Cancel"));
    form.onsubmit = (event) => {
      event.preventDefault();
      this.root.dispatchEvent(new CustomEvent("noted", { bubbles: true, detail: { id: passage.id, note: field.value.trim(), saved } }));
    };
    return form;
  }

  /** Asks the console to dismiss a passage's stretch, or to count it again. It answers with a "reviewed" event. */
  dismiss(passage) {
    const detail = { id: passage.id, dismissed: !passage.dismissed };
    this.root.dispatchEvent(new CustomEvent("dismissed", { bubbles: true, detail }));
  }

  /** `stretches` are the dismissed words, in order. */
  setDismissed(stretches) {
    let next = 0;
    for (const cell of this.cells) {
      while (stretches[next]?.[1] <= cell.first) next++;
      cell.dismissed = stretches[next]?.[0] <= cell.first;
    }
    this.update();
  }

  /** Goes to a place that a warning is about, and marks all of it. The buttons for the others come along. */
  showFlagged(kind, by = 1) {
    const pieces = this.all(`[data-flagged~="${kind}"]`);
    const places = [...Map.groupBy(pieces, (node) => (node.title ? node : node.closest("p"))).values()];
    // A disguise inside another is drawn as that one.
    if (!places.length) places.push(this.all("[data-flagged]").slice(0, 1));
    const at = (places.findIndex((place) => place[0] === this.one(".shown")) + by + places.length) % places.length;
    if (this.chosen) this.choose(null);
    this.stopShowingFlagged();
    for (const node of places[at]) node.classList.add("shown");
    places[at][0]?.scrollIntoView({ block: "center" });

    const button = (label, onclick) => element("button", { type: "button", onclick }, label);
    const [previous, next] = [button("Previous place", () => this.showFlagged(kind, -1)), button("Next place", () => this.showFlagged(kind))];
    const position = element("span", { role: "status" }, `${grouped(at + 1)} of ${grouped(places.length)}`);
    this.root.append(element("div", { className: "card places" }, previous, position, next, button("Close", () => this.stopShowingFlagged())));
    (by < 0 ? previous : next).focus({ preventScroll: true });
  }

  stopShowingFlagged() {
    for (const node of this.all(".shown")) node.classList.remove("shown");
    this.one(".places")?.remove();
  }

  step(by) {
    const count = this.stops.length;
    if (count) this.choose(this.stops[this.chosen ? (this.place() + by + count) % count : by > 0 ? 0 : count - 1]);
  }

  click(event) {
    const within = (selector) => event.target.closest(selector);
    if (within("[data-step]")) {
      this.step(Number(within("[data-step]").dataset.step));
    } else if (within("[data-flag]")) {
      this.showFlagged(within("[data-flag]").dataset.flag);
    } else if (within("[data-leads]")) {
      this.one(".leads").scrollIntoView();
    } else if (within("[data-go]")) {
      const passage = this.named(within("[data-go]"));
      if (passage.on) this.choose(passage);
    } else if (within("[data-visit]")) {
      const group = Number(within("[data-group]").dataset.group);
      const own = this.stops.filter((passage) => passage.group === group);
      if (own.length) this.choose(own[(own.indexOf(this.chosen) + 1) % own.length]);
    } else if (within(".text mark") && getSelection().isCollapsed) {
      const { owner } = this.cells[within("mark").dataset.cell];
      if (owner) this.choose(owner, false);
      if (owner) this.reveal(within("mark"));
    } else if (within(".strip") && this.stops.length) {
      const strip = within(".strip");
      const box = strip.getBoundingClientRect();
      const at = ((event.clientX - box.left) / box.width) * strip.viewBox.baseVal.width;
      const distance = ({ span }) => Math.max(span[0] - at, at - span[1], 0);
      this.choose(this.stops.reduce((best, passage) => (distance(passage) < distance(best) ? passage : best)));
    }
  }

  key(event) {
    if (!this.root.offsetParent) return;
    if (event.key === "Escape") this.stopShowingFlagged();
    if (!this.passages.length) return;
    const key = event.key.toLowerCase();
    const arrows = this.chosen ? { arrowright: 1, arrowleft: -1 } : {};
    const by = { n: 1, p: -1, ...arrows }[key];
    if (key === "escape") this.choose(null);
    if (key === "d" && this.chosen && this.reviewable && !event.repeat) this.dismiss(this.chosen);
    if (!by) return;
    event.preventDefault();
    this.step(by);
  }
}

const reports = [...document.querySelectorAll(".report")].map((root, number) => new Report(root, number));

/** Whether a key is meant for the page, and not for a field or the browser. */
function isShortcut(event) {
  const typing = event.target.closest?.("[popover], textarea, select, input:not([type=checkbox])");
  return !(typing || event.ctrlKey || event.metaKey || event.altKey);
}

document.addEventListener("keydown", (event) => isShortcut(event) && reports.forEach((report) => report.key(event)));
