//! The references or figures that a lead shares, each beside its counterpart.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{Markup, html};

use super::visible;
use crate::api;
use crate::check::report::exhibits;
use crate::model::numerals::count;

pub fn shared(lead: &api::Lead) -> Markup {
    html! {
        (references(&lead.references))
        @for pair in &lead.figures {
            div.pair {
                (figure("The submission", pair.submission.as_ref()))
                (figure("The source", pair.source.as_ref()))
            }
        }
    }
}

fn references(pairs: &[api::ReferencePair]) -> Markup {
    html! {
        @if !pairs.is_empty() {
            details {
                summary { (count(pairs.len(), "shared work")) }
                div.sentences {
                    h4 { "The submission lists" }
                    h4 { "The source lists" }
                    @for pair in pairs {
                        blockquote dir="auto" { (visible(&pair.submission_text)) }
                        blockquote dir="auto" { (visible(&pair.source_text)) }
                    }
                }
            }
        }
    }
}

fn figure(side: &str, figure: Option<&api::Figure>) -> Markup {
    let name = format!("{side}’s {}", exhibits::figure(figure));
    html! {
        div {
            h4 { (name) }
            @if let Some(figure) = figure.filter(|figure| !figure.thumbnail.is_empty()) {
                img width="256" alt=(name) src={ "data:image/png;base64," (BASE64_STANDARD.encode(&figure.thumbnail)) };
            }
        }
    }
}
