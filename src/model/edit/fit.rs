//! Cuts the detail of a result until it fits one message, and says so.

use prost::Message;

use crate::api;

/// What a stock gRPC client accepts.
pub const MESSAGE_BYTES: usize = 4 << 20;

/// Room for a report's flag, and for the rest of the message that carries the result.
const FLAG_BYTES: usize = 256;
const ENVELOPE_BYTES: usize = 4096;
/// What a report takes with one source and one passage, besides its names.
const LEAST_REPORT_BYTES: usize = 1024;
/// The most that a nested message adds to its own size: a tag and a length.
pub const FRAMING: usize = 8;

type Cut = fn(&mut api::Passage);

/// What goes first, from the last passage to the first.
const PASSAGE_CUTS: [(&str, Cut); 3] = [
    ("differing words and source excerpts", |passage| {
        (passage.submission_differences, passage.source_differences, passage.source_excerpt) = Default::default();
    }),
    ("the wording of sentence pairs", |passage| {
        passage.sentences.iter_mut().for_each(|pair| (pair.submission_text, pair.source_text) = Default::default());
    }),
    ("sentence pairs and explanations", |passage| (passage.sentences, passage.explanation) = Default::default()),
];

pub fn fit(response: &mut api::CheckSubmissionResponse, max_bytes: usize) {
    if response.encoded_len() + ENVELOPE_BYTES <= max_bytes {
        return;
    }
    drop_members(response, max_bytes);
    let size = response.encoded_len();
    let mut reports: Vec<&mut api::Report> = response.report.iter_mut().chain(&mut response.members).collect();
    reports.sort_by_cached_key(|report| report.encoded_len());
    let others = size - reports.iter().map(|report| report.encoded_len()).sum::<usize>();
    // Small reports stay whole, and the large ones share what is left.
    let (mut room, mut waiting) = (max_bytes.saturating_sub(others + ENVELOPE_BYTES), reports.len());
    for report in reports {
        fit_report(report, room / waiting);
        (room, waiting) = (room.saturating_sub(report.encoded_len()), waiting - 1);
    }
}

/// Keeps as many of an archive's members as can each have the least that a report takes. Those with matches go last.
fn drop_members(response: &mut api::CheckSubmissionResponse, max_bytes: usize) {
    let before = response.members.len();
    keep_within(&mut response.skipped_members, max_bytes / 8, |name| name.len());
    keep_within(&mut response.added, max_bytes / 8, Message::encoded_len);
    let least = |member: &api::Report| member.encoded_len().min(LEAST_REPORT_BYTES + 2 * member.name.len()) + FRAMING;
    let matching: usize = response.members.iter().filter(|member| !member.sources.is_empty()).map(least).sum();
    let (mut room, mut others_room) = (max_bytes / 2, (max_bytes / 2).saturating_sub(matching));
    response.members.retain(|member| {
        let room = if member.sources.is_empty() { &mut others_room } else { &mut room };
        room.checked_sub(least(member)).map(|left| *room = left).is_some()
    });
    response.omitted_members = (before - response.members.len()) as u32;
}

/// Drops the last items until the rest take no more than `room`.
pub fn keep_within<T>(items: &mut Vec<T>, mut room: usize, size: impl Fn(&T) -> usize) {
    let fitting =
        items.iter().take_while(|item| room.checked_sub(size(item) + FRAMING).map(|left| room = left).is_some());
    let fitting = fitting.count();
    items.truncate(fitting);
}

fn fit_report(report: &mut api::Report, max_bytes: usize) {
    if report.encoded_len() <= max_bytes {
        return;
    }
    let room = max_bytes.saturating_sub(FLAG_BYTES);
    let mut left_out = Vec::new();
    if report.text.len() > room / 2 {
        (report.text, report.regions) = Default::default();
        left_out.push("the text");
    }
    for (name, cut) in PASSAGE_CUTS {
        let mut excess = report.encoded_len().saturating_sub(room);
        left_out.extend((excess > 0).then_some(name));
        for passage in report.passage_lists().flatten().rev() {
            if excess == 0 {
                break;
            }
            let before = passage.encoded_len();
            cut(passage);
            excess = excess.saturating_sub(before - passage.encoded_len());
        }
    }
    left_out.extend((report.encoded_len() > room).then_some("passages, sources and flagged places"));
    let mut most = 1 << 17;
    while report.encoded_len() > room && most > 1 {
        most /= 2;
        report.regions.truncate(most);
        report.flags.iter_mut().for_each(|flag| flag.spans.truncate(most));
        report.set_aside.truncate(most);
        report.sources.truncate(most);
        for lead in &mut report.leads {
            lead.references.truncate(most - 1);
            lead.figures.truncate(most - 1);
        }
        report.passage_lists().for_each(|list| list.truncate(most));
    }
    let explanation =
        format!("To fit one message, this report leaves out some of: {}. The score is whole.", left_out.join("; "));
    report.flags.push(api::Flag { kind: api::FlagKind::ReportCut.into(), explanation, spans: Vec::new() });
}
