//! The leads, each with both texts to read.

use maud::{Markup, html};

use super::{documents, exhibits, sides};
use crate::check::report::findings::Findings;
use crate::check::report::wording;

pub fn section(findings: &Findings) -> Markup {
    html! {
        @if !findings.report.leads.is_empty() {
            section.card.appendix.leads {
                h2 { "Leads" }
                p.hint { (wording::LEADS) }
                @for lead in &findings.report.leads {
                    div.entry {
                        (documents::link(lead.document.as_ref(), lead.passages.first().and_then(|passage| passage.source)))
                        p.facts { (documents::particulars(lead.document.as_ref())) }
                        p { (lead.explanation) }
                        @for passage in &lead.passages { (sides::sides(findings, passage, false)) }
                        (exhibits::shared(lead))
                    }
                }
            }
        }
    }
}
