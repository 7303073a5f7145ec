// Recounts a report from its passages, by the rules of Passage.counted_words and Breakdown in report.proto.
"use strict";

const KINDS = ["verbatim", "edited", "paraphrased", "translated"];
const CREDITS = ["quotedAndCited", "quotedOnly", "citedOnly", "unattributed"];

/** The matched words and their two splits. A word takes the first kind and the first credit that it has. */
function recount(passages, counted) {
  const NONE = 255;
  const kinds = new Uint8Array(counted).fill(NONE);
  const credits = new Uint8Array(counted).fill(NONE);
  const lower = (words, [start, end], rank) => {
    for (let word = start; word < Math.min(end, counted); word++) if (rank < words[word]) words[word] = rank;
  };
  for (const passage of passages) {
    lower(credits, passage.words, (passage.quoted ? 0 : 2) + (passage.cited ? 0 : 1));
    lower(kinds, passage.words, 3);
    for (const words of passage.paraphrased) lower(kinds, words, 2);
    for (const words of passage.edited) lower(kinds, words, 1);
    for (const words of passage.verbatim) lower(kinds, words, 0);
  }
  const totals = Object.fromEntries(["matched", ...KINDS, ...CREDITS].map((key) => [key, 0]));
  for (let word = 0; word < counted; word++) {
    if (credits[word] === NONE) continue;
    totals.matched++;
    totals[KINDS[kinds[word]]]++;
    totals[CREDITS[credits[word]]]++;
  }
  return totals;
}

/** How many words the passages cover between them. */
function covered(passages) {
  let total = 0;
  let reached = 0;
  for (const [start, end] of passages.map((passage) => passage.words).sort((a, b) => a[0] - b[0])) {
    total += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return total;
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
