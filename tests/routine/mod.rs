//! The firm's own rules: linked orders, the customer's draft, ignored texts, acceptance by rule, and the figures.

mod accepting;
mod figures;
mod works;

use corpusd::api;
use serde_json::{Value, json};

use crate::jobs::client::{request, text};
use crate::support::{Daemon, Prose, Scratch, call};

fn essay(seed: u64) -> String {
    Prose::new(seed).text(180)
}

fn joined(parts: &[&str]) -> String {
    parts.join("\n\n")
}

/// Stores each order's final, with an export that gives its writer and a later month than the last one's.
fn firm(orders: &[(&str, &str, &str)]) -> Scratch {
    let (scratch, mut export) = (Scratch::new(), "Order ID,Writer ID,Delivered At\n".to_owned());
    for ((order, writer, text), month) in orders.iter().zip(1..) {
        scratch.write(format!("archive/{order}/final.txt"), text);
        export += &format!("{order},{writer},2024-{month:02}-05\n");
    }
    scratch.write("export.csv", export);
    scratch.ok(&["ingest", "archive", "--manifest", "export.csv"]);
    scratch
}

fn check(scratch: &Scratch, text: &str, flags: &[&str]) -> api::Report {
    scratch.write("submission.txt", text);
    scratch.check(&[&["submission.txt"], flags].concat())
}

fn done(daemon: &Daemon, order: &str, author: &str, content: &str) -> api::Job {
    let check = api::CheckSubmissionRequest { order_id: order.into(), author_id: author.into(), ..text(content) };
    daemon.await_job(&daemon.submit(request(check)).id)
}

fn review(daemon: &Daemon, job: &api::Job, review: Value) {
    let request = serde_json::from_value::<api::ReviewJobRequest>(json!({"id": job.id, "review": review})).unwrap();
    call(daemon.jobs().review_job(request));
}

fn ignore(daemon: &Daemon, text: &str) -> String {
    call(daemon.corpus().ignore_text(api::IgnoreTextRequest { text: text.to_owned() })).document_id
}
