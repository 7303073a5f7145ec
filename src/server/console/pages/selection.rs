//! Which reports the work list shows, and in which order. It travels in the address, so Back and "next" keep it.

use std::collections::HashMap;

use maud::{Markup, html};

use super::naming::Named;
use super::rows::{self, Row};
use crate::api::{self, JobState, Outcome, Verdict};
use crate::archive::store::names::{Kind, bare};
use crate::archive::store::search_text;
use crate::error::Result;
use crate::server::console::days;
use crate::server::console::links::address;
use crate::server::console::visit::Visit;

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
const FIELDS: [&str; 11] = ["show", "q", "least", "most", "from", "to", "outcome", "warned", "order", "author", "sort"];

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

    /// With the order and the author as they are stored. Where several may be meant, it also gives the choice.
    pub fn resolved(mut self, visit: &Visit) -> Result<(Self, Markup)> {
        let mut offers = Vec::new();
        for (field, kind) in [("order", Kind::Order), ("author", Kind::Author)] {
            let named = Named::of(visit, kind, self.get(field))?;
            offers.push(named.offer(|id| self.with(field, id).address()));
            self = self.with(field, &named.id);
        }
        Ok((self, html! { @for offer in offers { (offer) } }))
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", |value| value.trim())
    }

    pub fn showing(&self, show: &str) -> Self {
        self.with("show", show)
    }

    fn with(&self, name: &str, value: &str) -> Self {
        let mut fields = self.0.clone();
        fields.insert(name.to_owned(), value.to_owned());
        Self(fields)
    }

    pub fn is_narrowed(&self) -> bool {
        ["q", "least", "most", "from", "to", "outcome", "warned", "order", "author"]
            .iter()
            .any(|name| !self.get(name).is_empty())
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

    /// A field that holds a percentage.
    fn share(&self, name: &str) -> Option<f64> {
        self.get(name).parse::<f64>().ok().map(|percent| percent / 100.0)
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
        let failed = [JobState::Failed as i32, JobState::Cancelled as i32];
        api::ListJobsRequest {
            states: if self.get("show") == "failed" { failed.into() } else { Vec::new() },
            order_id: self.get("order").to_owned(),
            author_id: self.get("author").to_owned(),
            query: self.get("q").to_owned(),
            page_size,
            page_token: page.to_owned(),
            awaiting_verdict: self.get("show") == "awaiting",
            order_by: order_by.to_owned(),
            verdict: verdict.into(),
            outcome: outcome.into(),
            warned: !self.get("warned").is_empty(),
            min_similarity: self.share("least"),
            max_similarity: self.share("most"),
            since: self.get("from").parse().ok().and_then(days::start),
            before: self.get("to").parse().ok().and_then(days::end),
            count: true,
        }
    }

    /// A zip is selected if any member is, so its other members are left out here.
    pub fn rows<'a>(&self, jobs: &'a [api::Job]) -> Vec<Row<'a>> {
        let (asked, words) = (self.request(0, ""), bare(self.get("q")));
        let mut rows = rows::of(jobs);
        rows.retain(|row| {
            (words.is_empty() || search_text(row.job, row.report).contains(&words))
                && (!asked.awaiting_verdict || row.awaits_verdict())
                && asked.min_similarity.is_none_or(|least| row.similarity() + 1e-6 > least)
                && asked.max_similarity.is_none_or(|most| row.similarity() - 1e-6 < most)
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
