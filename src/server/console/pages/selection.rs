//! Which reports the work list shows, and in which order. It travels in the address, so Back and "next" keep it.

use std::collections::HashMap;

use super::rows::{self, Row};
use crate::api::{self, JobState, Outcome, Verdict};
use crate::server::console::links::address;

pub type Choices = &'static [(&'static str, &'static str)];

pub const SHOW: Choices = &[
    ("awaiting", "Awaiting a verdict"),
    ("all", "All"),
    ("accepted", "Accepted"),
    ("revise", "Needs revision"),
    ("rejected", "Rejected"),
    ("failed", "Failed or cancelled"),
];
pub const OUTCOMES: Choices =
    &[("", "Any"), ("matches", "Matches"), ("none", "No matches"), ("incomplete", "Incomplete")];
pub const SORTS: Choices =
    &[("", "Newest first"), ("oldest", "Oldest first"), ("highest", "Highest score"), ("lowest", "Lowest score")];
const FIELDS: [&str; 7] = ["show", "q", "outcome", "warned", "order", "author", "sort"];

pub struct Selection(HashMap<String, String>);

impl Selection {
    /// The list opens on what awaits a verdict, but a bare search looks everywhere.
    pub fn parse(query: &str) -> Self {
        let mut selection = Self(url::form_urlencoded::parse(query.as_bytes()).into_owned().collect());
        if !SHOW.iter().any(|(value, _)| *value == selection.get("show")) {
            selection = selection.showing(if selection.is_narrowed() { "all" } else { "awaiting" });
        }
        selection
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", |value| value.trim())
    }

    pub fn showing(&self, show: &str) -> Self {
        let mut fields = self.0.clone();
        fields.insert("show".to_owned(), show.to_owned());
        Self(fields)
    }

    pub fn is_narrowed(&self) -> bool {
        ["q", "outcome", "warned", "order", "author"].iter().any(|name| !self.get(name).is_empty())
    }

    pub fn fields(&self) -> [(&str, &str); FIELDS.len()] {
        FIELDS.map(|name| (name, self.get(name)))
    }

    pub fn address(&self) -> String {
        address("/reports", &self.fields())
    }

    pub fn query(&self) -> String {
        address("", &self.fields()).trim_start_matches('?').to_owned()
    }

    /// The words to look for. A row says "Order 1042" where the job holds "1042".
    fn words(&self) -> String {
        let typed = self.get("q").to_lowercase();
        typed.strip_prefix("order ").or(typed.strip_prefix("author ")).unwrap_or(&typed).to_owned()
    }

    pub fn request(&self, page_size: u32, page: &str) -> api::ListJobsRequest {
        let verdict = match self.get("show") {
            "accepted" => Verdict::Accepted,
            "revise" => Verdict::Revise,
            "rejected" => Verdict::Rejected,
            _ => Verdict::Unspecified,
        };
        let outcome = match self.get("outcome") {
            "matches" => Outcome::Matches,
            "none" => Outcome::NoMatches,
            "incomplete" => Outcome::Incomplete,
            _ => Outcome::Unspecified,
        };
        let order_by = match self.get("sort") {
            "oldest" => "create_time",
            "highest" => "similarity desc",
            "lowest" => "similarity",
            _ => "",
        };
        let (words, failed) = (self.words(), [JobState::Failed as i32, JobState::Cancelled as i32]);
        api::ListJobsRequest {
            states: if self.get("show") == "failed" { failed.into() } else { Vec::new() },
            order_id: self.get("order").to_owned(),
            author_id: self.get("author").to_owned(),
            query: if ["pasted", "pasted text"].contains(&words.as_str()) { "text".to_owned() } else { words },
            page_size,
            page_token: page.to_owned(),
            awaiting_verdict: self.get("show") == "awaiting",
            order_by: order_by.to_owned(),
            verdict: verdict.into(),
            outcome: outcome.into(),
            warned: !self.get("warned").is_empty(),
            count: true,
        }
    }

    /// A zip is selected if any member is, so its other members are left out here.
    pub fn rows<'a>(&self, jobs: &'a [api::Job]) -> Vec<Row<'a>> {
        let (asked, words) = (self.request(0, ""), self.words());
        let mut rows = rows::of(jobs);
        rows.retain(|row| {
            let note = row.review.map_or("", |review| &review.note);
            let shown = [row.name(), &row.job.name, &row.job.order_id, &row.job.author_id, note];
            shown.iter().any(|text| text.to_lowercase().contains(&words))
                && (!asked.awaiting_verdict || row.awaits_verdict())
                && (!asked.warned || row.is_warned())
                && (asked.verdict == 0 || row.verdict() == asked.verdict())
                && (asked.outcome == 0 || row.report.is_some_and(|report| report.outcome == asked.outcome))
        });
        match self.get("sort") {
            "highest" => rows.sort_by(|a, b| b.similarity().total_cmp(&a.similarity())),
            "lowest" => rows.sort_by(|a, b| a.similarity().total_cmp(&b.similarity())),
            _ => {}
        }
        rows
    }
}
