//! What every form of a report says of the leads that rest on shared references or figures.

use crate::api;

/// "figure 2, on page 5".
pub fn figure(figure: Option<&api::Figure>) -> String {
    match figure {
        Some(api::Figure { number, page: 0, .. }) => format!("figure {number}"),
        Some(api::Figure { number, page, .. }) => format!("figure {number}, on page {page}"),
        None => "figure".to_owned(),
    }
}

/// A line for each work or figure that a lead shares.
pub fn details(lead: &api::Lead) -> impl Iterator<Item = String> {
    let twins = lead.figures.iter().map(|pair| {
        let [own, theirs] = [&pair.submission, &pair.source].map(|side| figure(side.as_ref()));
        format!("The submission’s {own} is the source’s {theirs}.")
    });
    lead.references.iter().map(|pair| pair.submission_text.clone()).chain(twins)
}
