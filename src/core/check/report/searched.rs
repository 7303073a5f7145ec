//! Says in one sentence what a check searched, and what it did not.

use crate::api::{self, LibraryState};
use crate::model::numerals::count;

/// "Searched the archive (12,400 documents) and Wikipedia (June 2026); not the web."
pub fn searched(report: &api::Report) -> Option<String> {
    let basis = report.basis.as_ref().filter(|_| report.error.is_none())?;
    let (mut searched, mut others) = (Vec::new(), Vec::new());
    if basis.schema_version == 0 {
        searched.push("the source given".to_owned());
        others.push("the archive".to_owned());
    } else {
        let is_part = basis
            .options
            .as_ref()
            .is_some_and(|asked| asked.sources.is_some() || !asked.exclude_document_ids.is_empty());
        // A report of release 2.0.0 has only the number of distinct texts.
        let documents = count(if basis.documents == 0 { basis.texts } else { basis.documents }, "document");
        searched.push(format!("{}the archive ({documents})", if is_part { "part of " } else { "" }));
    }
    for library in &basis.libraries {
        let date = library.date.and_then(|date| jiff::Timestamp::from_second(date.seconds).ok());
        match date.filter(|_| library.state() == LibraryState::Ready) {
            Some(date) => searched.push(format!("{} ({})", library.title, date.strftime("%B %Y"))),
            None if library.state() == LibraryState::Outdated => others.push(format!("all of {}", library.title)),
            None => others.push(library.title.clone()),
        }
    }
    match &report.web {
        Some(web) if web.error.is_none() || web.pages_read > 0 => searched.push("a sample of the web".to_owned()),
        _ => others.push("the web".to_owned()),
    }
    let rest = if others.is_empty() { String::new() } else { format!("; not {}", listed(others, "or")) };
    Some(format!("Searched {}{rest}.", listed(searched, "and")))
}

fn listed(mut items: Vec<String>, conjunction: &str) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}
