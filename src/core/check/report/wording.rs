//! The words and number formats that every file and the console use, so that they all say the same.

use super::cells::Credit;
use super::findings::Findings;
use super::works::Work;
use crate::api::{self, Confidence, FlagKind, MatchKind, Origin, RegionKind, SetAsideReason, Verdict};
use crate::error::Error;
use crate::model::edit::redact;
use crate::model::numerals::{count, number};
use crate::model::time;

/// A whole percentage that never rounds some to "0%" or most to "100%". `cells.js` has the same rule.
pub fn percent(share: f64) -> String {
    match (share * 100.0).round() as u32 {
        0 if share > 0.0 => "<1%".to_owned(),
        100 if share < 1.0 => ">99%".to_owned(),
        whole => format!("{whole}%"),
    }
}

/// "2024-03-01 14:05 UTC".
pub fn moment(time: &time::Timestamp) -> String {
    jiff::Timestamp::from_second(time.seconds).map(|t| t.strftime("%Y-%m-%d %H:%M UTC").to_string()).unwrap_or_default()
}

pub fn title(name: &str) -> &str {
    if name.is_empty() { "Pasted text" } else { name }
}

/// A message as a sentence. One that starts with a file's name keeps its case.
pub fn sentence(message: &str) -> String {
    let is_word = message.split(' ').next().is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
    let mut sentence = message.to_owned();
    if let Some(first) = sentence.get_mut(..1).filter(|_| is_word) {
        first.make_ascii_uppercase();
    }
    if !sentence.ends_with(['.', '?', '!']) {
        sentence.push('.');
    }
    sentence
}

/// An error as a sentence for a reviewer, who has no use for commands and settings.
pub fn plain(error: &Error) -> String {
    sentence(&error.without_hint())
}

/// Why a file could not be read, for a place that already shows its name.
pub fn problem(name: &str, failure: &api::Failure) -> String {
    let message = Error::from(failure.clone()).without_hint();
    sentence(message.strip_prefix(name).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(&message))
}

/// Whether a report has a score worth showing. Unchecked text must never read as a clean 0%.
pub fn has_score(report: &api::Report) -> bool {
    report.error.is_none() && (report.complete || report.outcome() == api::Outcome::Matches)
}

/// The score, or what stands in its place.
pub fn score(findings: &Findings) -> String {
    let report = findings.report;
    match &report.error {
        _ if has_score(report) => percent(findings.figures.similarity),
        Some(_) => "Not checked".to_owned(),
        None => "Incomplete".to_owned(),
    }
}

/// What the score means, in a sentence. `report.js` words it the same way once matches are switched off.
pub fn meaning(findings: &Findings) -> String {
    let (report, words) = (findings.report, findings.figures.words);
    match &report.error {
        Some(error) => problem(&report.name, error),
        None if words.matched > 0 => format!(
            "{} of the {} checked {} {}.",
            number(words.matched),
            count(words.counted, "word"),
            if words.matched == 1 { "matches" } else { "match" },
            count(findings.figures.sources(), "source"),
        ),
        None if !findings.cells.is_empty() => "Every match is dismissed.".to_owned(),
        None if report.complete => format!("No reused text was found in the {} checked.", count(words.counted, "word")),
        None => "Nothing was found in the part that was checked. That does not make it a clean result.".to_owned(),
    }
}

/// What dismissals did to the score. `report.js` words it the same way.
pub fn dismissals(findings: &Findings) -> Option<String> {
    let what = match findings.dismissals() {
        0 => "the dismissed words".to_owned(),
        passages => count(passages, "dismissed passage"),
    };
    let before = percent(findings.report.similarity);
    let any = findings.cells.iter().any(|cell| cell.dismissed);
    any.then(|| format!("Without {what}. With every match counted, the score is {before}."))
}

/// What the check itself was asked to leave out or to count, a sentence for each.
pub fn switches(report: &api::Report) -> Vec<String> {
    let Some(options) = report.basis.as_ref().and_then(|basis| basis.options.as_ref()) else { return Vec::new() };
    let mut switches = Vec::from_iter(options.set_aside_quoted.then(|| "Quoted passages were set aside.".to_owned()));
    if options.shortest_match > 0 {
        switches.push(format!("Matches under {} were set aside.", count(options.shortest_match, "word")));
    }
    switches.extend(
        options.count_anyway().map(|reason| format!("Counted on request: {}.", set_aside(reason).0.to_lowercase())),
    );
    switches
}

/// Everything that the figures leave out, for a file that has no switches of its own.
pub fn counting(findings: &Findings) -> String {
    let sentences = Vec::from_iter(dismissals(findings).into_iter().chain(switches(findings.report)));
    if sentences.is_empty() { "No match is dismissed or switched off.".to_owned() } else { sentences.join(" ") }
}

/// Anyone can type any name, so the caller's own stands beside it.
pub fn person(typed: &str, caller: &str) -> String {
    match (typed, caller) {
        (name, "") | ("", name) => name.to_owned(),
        _ => format!("{typed} (signed in as {caller})"),
    }
}

pub fn reviewer(review: &api::Review) -> String {
    person(&review.reviewer, &review.caller)
}

/// Reviews from earlier releases name only one person.
pub fn last_to_change(review: &api::Review) -> String {
    if review.changed_by.is_empty() { reviewer(review) } else { review.changed_by.clone() }
}

pub fn note_author(review: &api::Review) -> String {
    if review.note_author.is_empty() { reviewer(review) } else { review.note_author.clone() }
}

/// Who gave a verdict and when, and at which score if that has changed since.
pub fn signature(review: &api::Review) -> Vec<String> {
    if review.verdict() == Verdict::Unspecified {
        return Vec::new();
    }
    let time = review.verdict_time.or(review.update_time).map(|time| moment(&time));
    let others = Some(&review.also_signed_by)
        .filter(|names| !names.is_empty())
        .map(|names| format!("Also by {}", names.join(", ")));
    let then = review.verdict_similarity.filter(|then| *then != review.similarity);
    let then = then.map(|then| format!("Given when the score was {}", percent(then)));
    [Some(reviewer(review)).filter(|name| !name.is_empty()), time, others, then].into_iter().flatten().collect()
}

pub fn versions(work: &Work) -> Option<String> {
    (!work.versions.is_empty()).then(|| format!("{} of this order", count(work.versions.len() + 1, "version")))
}

/// What a web check did.
pub fn web_search(check: &api::WebCheck) -> String {
    let silent = match check.silent_engines.join(", ") {
        none if none.is_empty() => none,
        engines => format!(" These engines did not answer: {engines}."),
    };
    format!(
        "{} to {} sampled {} of the text, and led to {}.{silent}",
        count(check.queries, "query"),
        check.provider,
        percent(check.coverage),
        count(check.pages_read, "page"),
    )
}

/// The pages that a web check had to leave out. A few do not make a report incomplete, but any could be a source.
pub fn unread_pages(report: &api::Report) -> Option<String> {
    let pages = report.web.as_ref().map(|check| check.unread_pages.len()).filter(|&pages| pages > 0)?;
    Some(format!("{} could not be read", count(pages, "web page")))
}

/// What a reader calls a document. The writer's copy has no names.
pub fn document_name(document: Option<&api::Document>) -> &str {
    const DELETED: &str = "A deleted document";
    let Some(document) = document else { return DELETED };
    let named =
        [&document.title, &document.url, &document.path, &document.key].into_iter().find(|name| !name.is_empty());
    let unnamed = match document.origin() {
        Origin::Unspecified => DELETED,
        Origin::Request => "Another document",
        Origin::Library => "A text without a title",
        _ => "An archived document",
    };
    named.map_or(unnamed, |name| name)
}

/// The document of matches that were set aside. A shared subject has none.
pub fn holder(aside: &api::SetAside) -> Option<&str> {
    (aside.reason() != SetAsideReason::SharedSubject).then(|| document_name(aside.document.as_ref()))
}

/// A document's order, author and date, or when a web page was fetched.
pub fn document_facts(document: Option<&api::Document>) -> Vec<String> {
    let (order, author) = parties(document);
    [order_and_author(order, author), circumstances(document)].concat()
}

/// A document's order and author, where the reader may know them.
pub fn parties(document: Option<&api::Document>) -> (&str, &str) {
    let metadata = document.and_then(|document| document.metadata.as_ref());
    let known = metadata.filter(|metadata| !metadata.order_id.starts_with(redact::WITHHELD));
    known.map_or(("", ""), |metadata| (&metadata.order_id, &metadata.author_id))
}

/// A document's date and role, or when a web page was fetched.
pub fn circumstances(document: Option<&api::Document>) -> Vec<String> {
    let Some(document) = document else { return Vec::new() };
    if let Some(fetched) = document.fetch_time.as_ref().filter(|_| document.origin() == Origin::Web) {
        return vec![format!("Web page, fetched {}", moment(fetched))];
    }
    if let Some(library) = &document.library {
        let dump = format!("{}, as of {}", library.title, library.date.as_ref().map(time::day).unwrap_or_default());
        let has_both = !document.title.is_empty() && !document.url.is_empty();
        return [dump].into_iter().chain(has_both.then(|| document.url.clone())).collect();
    }
    let Some(metadata) = &document.metadata else { return Vec::new() };
    let mut facts = Vec::from_iter(metadata.date.as_ref().map(time::day));
    match metadata.role() {
        api::Role::Material => facts.push("Attached material".to_owned()),
        api::Role::CustomerDraft => facts.push("Customer’s draft".to_owned()),
        api::Role::Template => facts.push("Template".to_owned()),
        api::Role::Deliverable | api::Role::Unspecified => {}
    }
    facts
}

pub fn order_and_author(order: &str, author: &str) -> Vec<String> {
    let facts = [("Order", order), ("Author", author)];
    facts.into_iter().filter(|(_, id)| !id.is_empty()).map(|(label, id)| format!("{label} {id}")).collect()
}

pub fn relations(source: &api::Source) -> impl Iterator<Item = &'static str> {
    [(source.same_author, "Same author"), (source.same_order, "Same order"), (source.same_customer, "Same customer")]
        .into_iter()
        .filter_map(|(holds, label)| holds.then_some(label))
}

pub fn kind(kind: MatchKind) -> &'static str {
    match kind {
        MatchKind::Verbatim => "Verbatim",
        MatchKind::Edited => "Edited",
        MatchKind::Paraphrased | MatchKind::Unspecified => "Paraphrased",
        MatchKind::Translated => "Translated",
    }
}

/// The submission's languages, and what was not looked for in them. Nothing for a text that is all English.
pub fn languages(report: &api::Report) -> Option<String> {
    let names = |all: bool| {
        let listed = report.languages.iter().filter(|language| all || !language.covered);
        listed.map(|language| language.name.as_str()).collect::<Vec<_>>().join(", ")
    };
    let limit = match names(false).as_str() {
        "" => String::new(),
        others => format!(" Only copies and close edits were looked for in: {others}."),
    };
    report
        .languages
        .iter()
        .any(|language| language.code != "eng")
        .then(|| format!("Languages: {}.{limit}", names(true)))
}

/// The words of a translated sentence with their counterparts, as "harbour = Hafen".
pub fn word_links(pair: &api::SentencePair) -> Vec<String> {
    let word = |text: &str, whole: Option<api::Span>, word: Option<api::Span>| {
        let (start, word) = (whole?.start, word?);
        let letters = text.chars().skip(word.start.checked_sub(start)? as usize);
        Some(letters.take(word.end.saturating_sub(word.start) as usize).collect::<String>())
            .filter(|word| !word.is_empty())
    };
    let linked = pair.word_links.iter().filter_map(|link| {
        let here = word(&pair.submission_text, pair.submission, link.submission)?;
        Some(format!("{here} = {}", word(&pair.source_text, pair.source, link.source)?))
    });
    linked.collect()
}

pub fn attribution(passage: &api::Passage) -> &'static str {
    credit(Credit::of(passage)).0
}

/// A group's name, and what the writer should do about it.
pub fn credit(credit: Credit) -> (&'static str, &'static str) {
    match credit {
        Credit::QuotedAndCited => ("Quoted and cited", "Nothing to mend, if the citation is right."),
        Credit::QuotedOnly => ("Quoted, not cited", "Add the citation."),
        Credit::CitedOnly => ("Cited, not quoted", "Add quotation marks, or write it afresh."),
        Credit::Unattributed => ("Not quoted or cited", "Quote and cite it, or write it afresh."),
    }
}

/// What is wrong with a passage, and what the writer should do.
pub fn advice(passage: &api::Passage, source: &api::Source) -> String {
    let known = source.document.as_ref().and_then(|document| document.metadata.as_ref());
    let is_order = known.is_some_and(|known| known.is_work() && !known.order_id.is_empty()) && !source.same_order;
    let whose = match parties(source.document.as_ref()).0 {
        _ if !is_order => "a source".to_owned(),
        order if source.same_author && !order.is_empty() => format!("your earlier order {order}"),
        _ => "work that was written for another order".to_owned(),
    };
    let is_close = matches!(passage.kind(), MatchKind::Verbatim | MatchKind::Edited);
    let (wrong, remedy) = match Credit::of(passage) {
        group @ Credit::QuotedAndCited => ("This is quoted and cited.".to_owned(), credit(group).1),
        group @ Credit::QuotedOnly => ("This quotation names no source.".to_owned(), credit(group).1),
        _ if is_order => (
            format!("This {} {whose}.", if is_close { "repeats" } else { "rewords" }),
            "Write it afresh. If it comes from a published work, quote and cite that work.",
        ),
        group @ Credit::CitedOnly if is_close => {
            ("This keeps a source’s wording without quotation marks.".to_owned(), credit(group).1)
        }
        Credit::CitedOnly => {
            ("This is cited, but follows its source closely.".to_owned(), "Write it afresh, and keep the citation.")
        }
        group if is_close => (format!("This repeats {whose} without credit."), credit(group).1),
        _ => (format!("This rewords {whose} without credit."), "Add the citation, or write it afresh."),
    };
    format!("{wrong} {remedy}")
}

pub const LEADS: &str = "A lead is worth a look, and is not in the score. Read both texts before you act on it.";

pub fn follow_up(state: api::FollowUpState) -> &'static str {
    match state {
        api::FollowUpState::Unchanged | api::FollowUpState::Unspecified => "Unchanged",
        api::FollowUpState::Reworded => "Reworded",
        api::FollowUpState::Attributed => "Now attributed",
        api::FollowUpState::Removed => "Removed",
        api::FollowUpState::Dismissed => "Dismissed",
    }
}

pub fn confidence(confidence: Confidence) -> Option<&'static str> {
    match confidence {
        Confidence::Unspecified => None,
        Confidence::Weak => Some("Weak evidence"),
        Confidence::Likely => Some("Likely: read both sides"),
        Confidence::Strong => Some("Strong evidence"),
        Confidence::Certain => Some("Certain"),
    }
}

pub fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Unspecified => "No verdict yet",
        Verdict::Accepted => "Accepted",
        Verdict::Revise => "Needs revision",
        Verdict::Rejected => "Rejected",
    }
}

pub fn flag(kind: FlagKind) -> &'static str {
    match kind {
        FlagKind::Unspecified => "Warning",
        FlagKind::Homoglyphs => "Look-alike characters",
        FlagKind::InvisibleCharacters => "Invisible characters",
        FlagKind::AlteredSpacing => "Altered spacing",
        FlagKind::HiddenText => "Hidden text",
        FlagKind::UnreadableText => "Unreadable text",
        FlagKind::PagesNotChecked => "Not all checked",
        FlagKind::Ocr => "Read from a scan",
        FlagKind::HighQuotedShare => "Much is quoted",
        FlagKind::HighSetAsideShare => "Much is set aside",
        FlagKind::WebNotChecked => "Web not checked in full",
        FlagKind::ReportCut => "Some detail left out",
        FlagKind::TextDeleted => "Text deleted",
        FlagKind::NothingCounted => "Nothing to check",
        FlagKind::NothingSearched => "Nothing was searched",
        FlagKind::MayBeADraft => "A source may be a draft",
        FlagKind::BriefHoldsPastWork => "The brief holds past work",
        FlagKind::LibraryNotChecked => "A library was not searched",
        FlagKind::IndexOutdated => "The index is being upgraded",
        FlagKind::CitationNotListed => "Citation not in the references",
        FlagKind::PasteDebris => "Marks of pasted text",
        FlagKind::UncitedReferences => "Note: references never cited",
        FlagKind::FutureReferences => "Note: references from the future",
    }
}

/// A flag's explanation as a sentence. The writer's copy leaves some out.
pub fn explanation(flag: &api::Flag) -> String {
    if flag.explanation.is_empty() { String::new() } else { sentence(&flag.explanation) }
}

pub fn region(kind: RegionKind) -> &'static str {
    match kind {
        RegionKind::CoverPage => "Cover page",
        RegionKind::Contents => "Contents",
        RegionKind::References => "Reference list",
        _ => "Header or footer",
    }
}

/// A reason's name, and why it does not count, with no word of any source.
pub fn set_aside(reason: SetAsideReason) -> (&'static str, &'static str) {
    match reason {
        SetAsideReason::Unspecified => ("Other", "These matches do not count."),
        SetAsideReason::References => ("Reference list", "Writers who use the same books list them in the same words."),
        SetAsideReason::CoverPage => ("Cover page", "A cover page is not the writer's own prose."),
        SetAsideReason::Contents => ("Table of contents", "A table of contents only repeats the headings."),
        SetAsideReason::PageFurniture => ("Headers and footers", "These repeat from page to page."),
        SetAsideReason::TableCells => ("Table cells", "Headings, scales and a few short cells often agree by chance."),
        SetAsideReason::Template => ("Template or brief", "The writer was given this text."),
        SetAsideReason::StockPhrase => ("Stock phrases", "Many unrelated documents use these words."),
        SetAsideReason::WrittenFirst => ("Written here first", "This order held it before the source did."),
        SetAsideReason::SharedSubject => ("Shared subject", "Honest texts on one subject often say the same."),
        SetAsideReason::SharedQuotation => {
            ("Shared quotation", "Both texts quote it, so it comes from a third work and accuses neither.")
        }
        SetAsideReason::WeakEvidence => ("Weak evidence", "The likeness is small enough to be chance."),
        SetAsideReason::SameOrder => ("Drafts of this order", "A text is expected to match its own drafts."),
        SetAsideReason::CustomerDraft => ("The customer’s draft", "The customer sent this text to be edited."),
        SetAsideReason::Quoted => ("Quotations", "The check was asked to leave quotations out."),
        SetAsideReason::TooShort => ("Small matches", "The check was asked to leave small matches out."),
    }
}

pub fn deed(action: api::Action) -> &'static str {
    match action {
        api::Action::Add => "Stored",
        api::Action::Update => "Changed",
        api::Action::Erase => "Erased",
        api::Action::Verdict => "Gave a verdict",
        api::Action::Note => "Wrote a note",
        api::Action::Dismiss => "Changed the dismissals",
        api::Action::Download => "Downloaded a report",
        api::Action::Read => "Read the text",
        api::Action::Link => "Made a link to a report",
        api::Action::LinkOrder => "Changed an order’s link",
        api::Action::Cancel => "Cancelled a check",
        api::Action::Expire => "Removed an expired report",
        api::Action::Acknowledge => "Acknowledged a loss",
        api::Action::Unspecified => "Did something that this version does not know",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_hides_a_match_or_an_original_word() {
        assert_eq!([0.0, 0.004, 0.315, 0.996, 1.0].map(percent), ["0%", "<1%", "32%", ">99%", "100%"]);
    }
}
