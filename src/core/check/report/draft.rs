//! Says what the writer did with the customer's draft.

use crate::api::{self, LeadKind};
use crate::model::numerals::{count, number};

pub fn draft_changes(report: &api::Report) -> Option<String> {
    let api::DraftChanges { unchanged, changed, added } = report.draft_changes?;
    let shared = report.leads.iter().any(|lead| lead.kind() == LeadKind::CustomerDraft);
    Some(format!(
        "The customer’s draft is set aside. The writer kept {} as they were, changed sentences of {}, and added {}.{}",
        count(unchanged, "word"),
        number(changed),
        number(added),
        if shared { " Other documents hold part of that draft, and are listed as leads." } else { "" },
    ))
}
