//! Counts the checks and verdicts of a range of time, by writer and by reviewer.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Corpus;
use crate::api::{self, Verdict};
use crate::archive::store::{Decision, JobNumber};
use crate::error::{Error, Result};
use crate::model::{Task, time};

#[derive(Default)]
struct Tally<'a> {
    sums: api::Activity,
    seconds: Vec<u32>,
    /// For each order that was decided, how often it had been sent back. A job with no order stands for its own.
    rounds: HashMap<(&'a str, Option<JobNumber>), usize>,
}

impl<'a> Tally<'a> {
    fn add(&mut self, decision: &'a Decision, rounds: usize) {
        *match decision.verdict {
            Verdict::Accepted => &mut self.sums.accepted,
            Verdict::Rejected => &mut self.sums.rejected,
            _ => &mut self.sums.revise,
        } += 1;
        self.seconds.push(((decision.time - decision.ready).max(0) / 1000).try_into().unwrap_or(u32::MAX));
        if decision.verdict != Verdict::Revise {
            self.rounds.insert((decision.order.as_str(), decision.order.is_empty().then_some(decision.job)), rounds);
        }
    }

    fn finish(mut self, name: &str) -> api::Activity {
        self.seconds.sort_unstable();
        let middle = |at: usize| self.seconds.get(at / 2).copied();
        let median = middle(self.seconds.len().saturating_sub(1)).zip(middle(self.seconds.len()));
        api::Activity {
            name: name.to_owned(),
            orders_decided: self.rounds.len() as u32,
            revision_rounds: self.rounds.values().sum::<usize>() as u32,
            median_seconds_to_verdict: median.map(|(low, high)| low.midpoint(high)),
            ..self.sums
        }
    }
}

impl Corpus {
    pub fn get_activity(&self, request: api::GetActivityRequest, _: &Task) -> Result<api::GetActivityResponse> {
        let range = request.since.as_ref().map_or(i64::MIN, time::to_millis)
            ..request.before.as_ref().map_or(i64::MAX, time::to_millis);
        if range.is_empty() {
            return Err(Error::invalid("the range ends before it starts; swap its dates"));
        }
        let reader = self.store.read()?.frozen()?;
        let (decisions, checks) = (reader.decisions(&range)?, reader.count_reports(&range)?);
        let (mut total, mut writers, mut reviewers) =
            (Tally::default(), BTreeMap::<&str, Tally>::new(), BTreeMap::<&str, Tally>::new());
        for (author, reports) in &checks {
            total.sums.checks += reports;
            writers.entry(author).or_default().sums.checks += reports;
        }
        let mut sent_back = HashMap::<&str, HashSet<JobNumber>>::new();
        for decision in &decisions {
            if decision.verdict == Verdict::Revise && !decision.order.is_empty() {
                sent_back.entry(&decision.order).or_default().insert(decision.job);
            }
            if range.contains(&decision.time) {
                let rounds = sent_back.get(decision.order.as_str()).map_or(0, HashSet::len);
                let reviewer = reviewers.entry(&decision.reviewer).or_default();
                reviewer.sums.checks += 1;
                reviewer.add(decision, rounds);
                writers.entry(&decision.author).or_default().add(decision, rounds);
                total.add(decision, rounds);
            }
        }
        let rows = |all: BTreeMap<&str, Tally>| Vec::from_iter(all.into_iter().map(|(name, tally)| tally.finish(name)));
        Ok(api::GetActivityResponse {
            total: Some(total.finish("")),
            writers: rows(writers),
            reviewers: rows(reviewers),
        })
    }
}
