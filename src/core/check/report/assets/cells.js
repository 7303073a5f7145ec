// Adds up the cells that cells.rs has cut. A cell counts exactly when some passage highlights it.
"use strict";

const KINDS = ["paraphrased", "verbatim", "edited", "paraphrased", "translated"];
const CREDITS = ["quotedAndCited", "quotedOnly", "citedOnly", "unattributed"];

function readCells(text, passages) {
  const byRank = new Map(passages.map((passage) => [passage.rank, passage]));
  return JSON.parse(text).map(([first, size, kind, credit, ranks, alsoIn, dismissed]) => {
    const cell = { first, size, kind, credit, shownBy: ranks.map((rank) => byRank.get(rank)), alsoIn, dismissed, marks: [] };
    for (const passage of cell.shownBy) passage.cells.push(cell);
    return cell;
  });
}

/** The words of the cells that have an owner and are not dismissed: in all, by kind, by credit and by source. */
function addUp(cells, groupIsOn) {
  const totals = Object.fromEntries(["matched", ...KINDS, ...CREDITS].map((key) => [key, 0]));
  const byGroup = new Map();
  for (const cell of cells.filter((cell) => cell.owner && !cell.dismissed)) {
    for (const key of ["matched", KINDS[cell.kind], CREDITS[cell.credit]]) totals[key] += cell.size;
    const showing = cell.shownBy.filter((passage) => passage.on).map((passage) => passage.group);
    for (const group of new Set([...showing, ...cell.alsoIn.filter(groupIsOn)])) byGroup.set(group, (byGroup.get(group) ?? 0) + cell.size);
  }
  return { totals, byGroup };
}

/** As wording.rs has it: never rounds some to "0%" or most to "100%". */
function percent(words, counted) {
  const whole = counted ? Math.round((words / counted) * 100) : 0;
  if (whole === 0 && words > 0) return "<1%";
  if (whole === 100 && words < counted) return ">99%";
  return `${whole}%`;
}

const grouped = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
