// An order system's calls, with nothing but fetch. Usage: CORPUSD_TOKEN=... node client.mjs URL
import assert from "node:assert/strict";

async function call(method, request) {
  const response = await fetch(`${process.argv[2]}/corpusd.v1.${method}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${process.env.CORPUSD_TOKEN}` },
    body: JSON.stringify(request),
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.message), { reason: response.headers.get("corpusd-reason") });
  return answer;
}

const text = "The lighthouse keeper logged every passing trawler in green ink, and burned the ledgers each midwinter.";
await call("CorpusService/AddDocument", { text, key: "2001/final", metadata: { orderId: "2001" } });

let { job } = await call("JobService/SubmitJob", { check: { text, orderId: "2002" }, requestId: "2002-1" });
while (!job.endTime) {
  await new Promise((resolve) => setTimeout(resolve, 100));
  ({ job } = await call("JobService/GetJob", { id: job.id }));
}
assert.equal(job.outcome, "OUTCOME_MATCHES");
await assert.rejects(call("CorpusService/CheckSubmission", { text: "Too short." }), { reason: "TOO_SHORT" });
console.log(`order 2002: ${job.outcome}, similarity ${job.similarity}`);
