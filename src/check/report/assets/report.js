// Brings a report to life: choosing passages, switching matches off, and dismissing them in the console.
// It never writes markup, so a document's text cannot become any.

function spans(text) {
  const numbers = text.split(" ").filter(Boolean).map(Number);
  return Array.from({ length: numbers.length / 2 }, (_, index) => numbers.slice(2 * index, 2 * index + 2));
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function readPassage(node) {
  const data = node.dataset;
  return {
    node,
    id: Number(data.id),
    group: Number(data.group),
    rank: Number(data.rank),
    credit: Number(data.credit),
    work: Number(data.work),
    repeats: Number(data.repeats),
    colour: node.classList[1],
    kind: `k${data.kind}`,
    span: spans(data.span)[0],
    words: spans(data.words)[0],
    verbatim: spans(data.verbatim),
    edited: spans(data.edited),
    paraphrased: spans(data.paraphrased),
    quoted: "quoted" in data,
    cited: "cited" in data,
    dismissed: "dismissed" in data,
    on: true,
  };
}

class Report {
  constructor(root) {
    this.root = root;
    this.counted = Number(root.dataset.counted);
    this.matched = Number(root.dataset.matched);
    this.passages = this.all(".passage").map(readPassage);
    // In the order of the text, without those that only repeat another passage.
    this.shown = this.passages.filter((passage) => !passage.repeats);
    this.marks = this.all(".text mark").map((node) => ({ node, at: Number(node.dataset.at), owner: null }));
    this.bars = new Map(this.all(".strip rect").map((node) => [Number(node.dataset.passage), node]));
    this.viewer = this.one("[data-viewer]");
    this.chosen = null;
    this.reviewable = Boolean(root.closest("[data-reviewable]"));
    root.classList.add("live");
    root.addEventListener("click", (event) => this.click(event));
    if (!this.passages.length) return;
    root.addEventListener("reviewed", ({ detail }) => this.setDismissed(new Set(detail)));

    // A report that was cut to fit a message lacks passages, and any recount of it would be too low.
    this.whole = covered(this.passages) === this.matched;
    this.one("[data-fixed]").hidden = this.whole;
    for (const input of this.all(".sources input")) input.disabled = !this.whole;
    this.one(".sources").addEventListener("input", () => this.update());
    this.update();
  }

  one(selector) {
    return this.root.querySelector(selector);
  }

  all(selector) {
    return [...this.root.querySelectorAll(selector)];
  }

  /** The marks that begin within a span. */
  marksIn([start, end]) {
    const first = (position) => {
      let [low, high] = [0, this.marks.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (this.marks[middle].at < position) low = middle + 1;
        else high = middle;
      }
      return low;
    };
    return this.marks.slice(first(start), first(end));
  }

  update() {
    const rows = this.all(".sources [data-group]");
    const groups = rows.map((row) => ({ row, on: row.querySelector("[data-count]").checked, counting: [] }));
    const skipQuoted = this.one("[data-skip-quoted]").checked;
    const shortest = Number(this.one("[data-shortest]").value);
    for (const passage of this.passages) {
      const { on } = groups[passage.group - 1];
      passage.on = on && !(skipQuoted && passage.quoted) && passage.words[1] - passage.words[0] >= shortest;
      if (passage.on && !passage.dismissed) groups[passage.credit - 1]?.counting.push(passage);
    }
    const dismissed = this.shown.filter((passage) => passage.dismissed);
    const off = groups.flatMap(({ on }, index) => (on ? [] : [index + 1]));
    const leftOut = [
      dismissed.length && plural(dismissed.length, "dismissed passage"),
      off.length && `source ${off.join(", ")}`,
      skipQuoted && "quoted passages",
      shortest > 0 && `matches under ${plural(shortest, "word")}`,
    ].filter(Boolean);
    // Without dismissals, a cut report keeps the score that it came with. With them, the daemon recounts it too.
    if (this.whole || dismissed.length) this.showScore(groups, leftOut);
    this.listDismissed(dismissed);
    this.paint();
    this.choose(this.chosen?.on ? this.chosen : null, false);
  }

  showScore(groups, leftOut) {
    const totals = recount(this.passages.filter((passage) => passage.on && !passage.dismissed), this.counted);
    const sources = groups.filter((group) => group.counting.length).length;
    for (const node of this.all("[data-score]")) node.textContent = percent(totals.matched, this.counted);
    const verb = totals.matched === 1 ? "matches" : "match";
    this.one("[data-meaning]").textContent = totals.matched
      ? `${grouped(totals.matched)} of the ${plural(this.counted, "word")} checked ${verb} ${plural(sources, "source")}.`
      : `Every match is ${this.passages.every((passage) => passage.dismissed) ? "" : "switched off or "}dismissed.`;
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
    for (const { row, on, counting } of groups) {
      row.classList.toggle("off", !on);
      if (on) row.querySelector("[data-share]").textContent = percent(covered(counting), this.counted);
    }
  }

  listDismissed(dismissed) {
    const entry = (passage) => {
      const opening = this.marksIn(passage.span).slice(0, 20).map((mark) => mark.node.textContent).join("");
      const words = element("strong", {}, plural(passage.words[1] - passage.words[0], "word"));
      const open = element("button", { type: "button" }, words, " ", element("bdi", {}, opening.slice(0, 80)));
      open.dataset.go = passage.id;
      const row = element("li", { className: passage.colour }, element("span", { className: "badge" }, String(passage.group)), open);
      if (this.reviewable) row.append(element("button", { type: "button", className: "link", onclick: () => this.dismiss(passage) }, "Undo"));
      return row;
    };
    this.one("[data-dismissals]").hidden = !dismissed.length;
    this.one("[data-dismissals] ol").replaceChildren(...dismissed.map(entry));
    for (const button of this.all("[data-strongest] [data-go]")) {
      const passage = this.named(button);
      button.parentNode.hidden = passage.dismissed || !passage.on;
    }
    this.one("[data-strongest]")?.toggleAttribute("hidden", !this.one("[data-strongest] li:not([hidden])"));
  }

  named(button) {
    return this.shown.find((passage) => passage.id === Number(button.dataset.go));
  }

  /** Gives each mark to the closest passage that still holds it. */
  paint() {
    for (const mark of this.marks) mark.owner = null;
    const ranked = this.shown.filter((passage) => passage.on);
    ranked.sort((a, b) => a.dismissed - b.dismissed || a.rank - b.rank);
    for (const passage of ranked) for (const mark of this.marksIn(passage.span)) mark.owner ??= passage;

    let previous = null;
    for (const mark of this.marks) {
      this.dress(mark, mark.owner);
      const label = mark.owner && mark.owner !== previous ? String(mark.owner.group) : undefined;
      if (label === undefined) delete mark.node.dataset.source;
      else if (label !== mark.node.dataset.source) mark.node.dataset.source = label;
      previous = mark.owner;
    }
    for (const passage of this.shown) {
      passage.node.classList.toggle("off", !passage.on);
      passage.node.toggleAttribute("data-dismissed", passage.dismissed);
      this.bars.get(passage.id).classList.toggle("off", !passage.on);
      this.bars.get(passage.id).classList.toggle("dismissed", passage.dismissed);
    }
    this.stops = this.shown.filter((passage) => passage.on);
  }

  dress(mark, passage, extra = "") {
    const look = !passage ? "off" : passage.dismissed ? "dismissed" : `${passage.colour} ${passage.kind}`;
    if (mark.node.className !== look + extra) mark.node.className = look + extra;
  }

  choose(passage, scroll = true) {
    if (this.chosen) {
      for (const mark of this.marksIn(this.chosen.span)) this.dress(mark, mark.owner);
      this.bars.get(this.chosen.id).classList.remove("chosen");
    }
    this.chosen = passage;
    this.viewer.hidden = !passage;
    this.one("[data-prompt]").hidden = Boolean(passage);
    this.one("[data-position]").textContent =
      passage && this.stops.length
        ? `${grouped(this.place() + 1)} of ${grouped(this.stops.length)}`
        : plural(this.stops.length, "passage");
    if (!passage) return;

    const marks = this.marksIn(passage.span);
    for (const mark of marks) this.dress(mark, passage, " chosen");
    const differences = spans(passage.node.dataset.differences);
    for (const mark of differences.flatMap((span) => this.marksIn(span))) this.dress(mark, passage, " chosen differs");
    this.bars.get(passage.id).classList.add("chosen");

    const focused = this.viewer.contains(document.activeElement);
    const close = element("button", { type: "button", className: "close", ariaLabel: "Close", title: "Close (Esc)" }, "×");
    close.onclick = () => this.choose(null);
    this.viewer.replaceChildren(passage.node.cloneNode(true), this.footer(passage), close);
    if (focused) (this.viewer.querySelector("[data-dismiss]") ?? close).focus({ preventScroll: true });
    if (scroll) this.reveal(marks[0]?.node);
  }

  /** Scrolls no further than it takes to show both the mark and its source. */
  reveal(mark) {
    this.viewer.parentNode.scrollTop = this.viewer.scrollTop = 0;
    // The pane is only whole once the summary has left the window.
    const hiddenBelow = this.viewer.getBoundingClientRect().bottom - innerHeight;
    if (hiddenBelow > 1) scrollBy(0, Math.min(hiddenBelow + 16, this.one(".toolbar").getBoundingClientRect().top));
    mark?.scrollIntoView({ block: "nearest" });
    // At the very end of the page, the pane would slide under the toolbar.
    const hiddenAbove = this.one(".toolbar").getBoundingClientRect().bottom - this.viewer.getBoundingClientRect().top;
    if (hiddenAbove > 1) scrollBy(0, -hiddenAbove);
  }

  place() {
    return this.stops.indexOf(this.chosen);
  }

  footer(passage) {
    const footer = element("footer");
    if (this.reviewable) {
      const button = element("button", { type: "button" }, passage.dismissed ? "Count it again" : "Dismiss this passage");
      button.title = "For every source that holds these words";
      button.dataset.dismiss = "";
      button.onclick = () => this.dismiss(passage);
      footer.append(button);
    }
    const overlap = ({ span }) => Math.min(span[1], passage.span[1]) - Math.max(span[0], passage.span[0]);
    const length = ({ span }) => span[1] - span[0];
    const holders = this.passages.filter(
      (other) => other.on && other.work !== passage.work && 2 * overlap(other) >= Math.min(length(other), length(passage)),
    );
    const wider = passage.dismissed && this.stops.find((other) => !other.dismissed && 2 * overlap(other) >= length(passage));
    if (wider) {
      const open = { type: "button", className: "link", onclick: () => this.choose(wider) };
      footer.append(element("p", { className: "hint" }, "These words still count in ", element("button", open, "a longer passage"), "."));
    } else if (holders.length) {
      const works = new Set(holders.map((other) => other.work)).size;
      footer.append(element("p", { className: "hint" }, `Also in ${plural(works, "other document")}.`));
    }
    return footer;
  }

  /** Asks the console to dismiss a passage's stretch, or to count it again. It answers with a "reviewed" event. */
  dismiss(passage) {
    const detail = { id: passage.id, dismissed: !passage.dismissed };
    this.root.dispatchEvent(new CustomEvent("dismissed", { bubbles: true, detail }));
  }

  setDismissed(ids) {
    for (const passage of this.passages) passage.dismissed = ids.has(passage.id);
    this.update();
  }

  /** Goes to the next place that a warning is about, and marks all of that place. */
  showFlagged(kind) {
    const pieces = this.all(`[data-flagged~="${kind}"]`);
    const places = [...Map.groupBy(pieces, (node) => (node.title ? node : node.closest("p"))).values()];
    const marked = this.all(".shown");
    // A disguise inside another is drawn as that one.
    const next = places[(places.findIndex((place) => place[0] === marked[0]) + 1) % places.length] ?? this.all("[data-flagged]").slice(0, 1);
    for (const node of marked) node.classList.remove("shown");
    for (const node of next) node.classList.add("shown");
    next[0]?.scrollIntoView({ block: "center" });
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
    } else if (within("[data-go]")) {
      const passage = this.named(within("[data-go]"));
      if (passage.on) this.choose(passage);
    } else if (within("[data-visit]")) {
      const group = Number(within("[data-group]").dataset.group);
      const own = this.shown.filter((passage) => passage.on && passage.group === group);
      if (own.length) this.choose(own[(own.indexOf(this.chosen) + 1) % own.length]);
    } else if (within(".text mark") && getSelection().isCollapsed) {
      const at = Number(within("mark").dataset.at);
      const owner = this.marksIn([at, at + 1])[0]?.owner;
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
    if (!this.passages.length || !this.root.offsetParent) return;
    const arrows = this.chosen ? { arrowright: 1, arrowleft: -1 } : {};
    const by = { n: 1, p: -1, ...arrows }[event.key.toLowerCase()];
    if (event.key === "Escape") this.choose(null);
    if (!by) return;
    event.preventDefault();
    this.step(by);
  }
}

const reports = [...document.querySelectorAll(".report")].map((root) => new Report(root));

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest?.("[popover], textarea, select, input:not([type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  for (const report of reports) report.key(event);
});
