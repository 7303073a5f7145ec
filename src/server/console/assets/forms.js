// Sends forms without leaving the page, so that a refusal is shown beside everything that was typed.
"use strict";

const UNREACHABLE = "corpusd cannot be reached. Check the connection, and try again.";
const parse = (text) => new DOMParser().parseFromString(text, "text/html");

/** Posts. A refusal is thrown in the daemon's own words, with its status and its page. */
async function post(address, body, options) {
  const unreachable = () => Promise.reject(new Error(UNREACHABLE));
  const headers = { "x-keep-page": "1", ...options?.headers };
  const response = await fetch(address, { method: "POST", body, ...options, headers }).catch(unreachable);
  if (response.ok) return response;
  const text = await response.text().catch(unreachable);
  const page = parse(text);
  // A proxy answers with a page of its own.
  const plain = response.headers.get("content-type")?.startsWith("text/plain") ? text : UNREACHABLE;
  throw Object.assign(new Error(page.querySelector("[data-error]")?.textContent ?? plain), { status: response.status, page });
}

/** What to say of a refusal. Signing in happens in another tab, which leaves this one as it is. */
function explain(error) {
  if (error.status !== 401) return [error.message];
  const link = element("a", { href: "/sign-in", target: "_blank" }, "Sign in in a new tab");
  return ["Your sign-in has ended. ", link, ", then try again here."];
}

function showProblem(form, ...words) {
  const notice = form.querySelector("[data-problem]");
  notice.replaceChildren(...words);
  notice.hidden = !words.length;
  if (words.length) notice.scrollIntoView({ block: "nearest" });
}

/** Runs `send` with the form's buttons off, so that a second press sends nothing twice. */
async function whileSending(form, send) {
  const buttons = [...form.querySelectorAll("button")];
  for (const button of buttons) button.disabled = true;
  showProblem(form);
  try {
    await send();
  } finally {
    for (const button of buttons) button.disabled = false;
  }
}
