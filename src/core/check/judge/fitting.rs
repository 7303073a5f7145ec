//! What `tools/judge/fit.py` needs of a build with the feature `fitting`: the rows of features, written out.

use std::io::Write;

use serde_json::{Value, json};

use super::model;
use super::rivals::{Hearing, Rivals};
use crate::check::Check;
use crate::matching::align::Likeness;
use crate::matching::text::CodePoints;

/// Appends a line for this check to the file that CORPUSD_JUDGE_ROWS names.
pub fn record(check: &Check, rivals: &Rivals) {
    let Some(path) = std::env::var_os("CORPUSD_JUDGE_ROWS") else { return };
    let points = CodePoints::new(check.text().text());
    let mut rows = Vec::new();
    for (number, finding) in check.evidence.findings.iter().enumerate() {
        let Some(source) = finding.source() else { continue };
        let theirs = source.code_points();
        let paths = Vec::from_iter(finding.holders.iter().map(|holder| &holder.path));
        let row = |likeness: &Likeness, whole: Option<usize>| {
            let spans = likeness.pieces.iter().map(|piece| {
                let here = points.span(check.text().span_of(piece.here.clone()));
                let there = theirs.span(source.span_of(piece.there.clone()));
                [here.start, here.end, there.start, there.end]
            });
            let runs = likeness.pieces.iter().flat_map(|piece| piece.exact_runs());
            let runs = runs.map(|run| points.span(check.text().span_of(run))).map(|run| [run.start, run.end]);
            let view = |hearing: Hearing| if likeness.is_close() { Vec::new() } else { model::row(likeness, hearing) };
            json!({
                "sources": paths, "whole": whole, "spans": Vec::from_iter(spans), "runs": Vec::from_iter(runs),
                "blind": view(Hearing::blind(likeness)), "alone": view(Hearing::alone(likeness)),
                "heard": view(rivals.hear(number, likeness)),
            })
        };
        for likeness in finding.likenesses.iter().filter(|own| check.zones.reason(own.words.start).is_none()) {
            let whole = rows.len();
            rows.push(row(likeness, None));
            rows.extend(likeness.paragraphs.iter().map(|part| row(part, Some(whole))));
        }
    }
    let against = check.evidence.findings.first().map(|finding| &finding.holders[0].path);
    let line: Value = json!({"name": check.name, "against": against, "features": model::names(), "rows": rows});
    static WRITING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _alone = WRITING.lock();
    let file = std::fs::OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes()))
        .expect("CORPUSD_JUDGE_ROWS can be written");
}
