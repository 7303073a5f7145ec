//! The work list: the columns that jobs are selected and sorted by, and the pages that they give.

use prost::Message;

use super::{DONE, JobNumber, JobReader, JobWriter};
use crate::api::{self, Verdict};
use crate::archive::store::names::{bare, fold};
use crate::archive::store::sql::{Param, params};
use crate::error::{Error, Result};
use crate::model::time;

/// A job travels with this many of its members' summaries: every document that one check can read, and some others.
const SUMMARIES: usize = 1200;
const NAME_BYTES: usize = 1024;
/// The bits of `traits`: one for each verdict, one for each outcome, and one for any warning.
const OUTCOME_BITS: i32 = 8;
const WARNED: i64 = 1 << 16;

#[derive(Clone, Copy)]
pub struct Sorting {
    by_score: bool,
    descending: bool,
}

impl Sorting {
    pub fn named(order_by: &str) -> Result<Self> {
        let (by_score, descending) = match order_by.split_whitespace().collect::<Vec<_>>()[..] {
            [] | ["create_time", "desc"] => (false, true),
            ["create_time"] | ["create_time", "asc"] => (false, false),
            ["similarity", "desc"] => (true, true),
            ["similarity"] | ["similarity", "asc"] => (true, false),
            _ => return Err(Error::invalid("order_by must be create_time or similarity, with or without desc")),
        };
        Ok(Self { by_score, descending })
    }
}

/// What a search looks in, for one report of a job, or else for all of them.
pub fn search_text(job: &api::Job, only: Option<&api::ReportSummary>) -> String {
    let names = only.map_or(&job.reports[..], std::slice::from_ref).iter().map(|report| report.name.as_str());
    let reviews = job.reviews.iter().filter(|review| only.is_none_or(|report| report.member == review.member));
    let notes = reviews.flat_map(|review| [&*review.note, &review.writer_note, &review.reviewer]);
    let name = if job.name == "text" { "pasted text" } else { &job.name };
    let parts = [name, &job.order_id, &job.author_id].into_iter().chain(names).chain(notes);
    fold(&parts.flat_map(|part| [part, "\n"]).collect::<String>())
}

/// What a list shows of a report.
pub fn summary(report: &api::Report, member: u32) -> api::ReportSummary {
    let mut warnings =
        Vec::from_iter(report.flags.iter().filter(|flag| flag.kind().is_warning()).map(|flag| flag.kind));
    warnings.sort_unstable();
    warnings.dedup();
    // The message is kept without the name before it, which the summary has already.
    let error = report.error.clone().map(|mut failure| {
        let cause = failure.message.strip_prefix(&format!("{}: ", report.name)).unwrap_or(&failure.message);
        failure.message = cause[..cause.floor_char_boundary(NAME_BYTES)].to_owned();
        failure
    });
    api::ReportSummary {
        member,
        name: report.name[..report.name.floor_char_boundary(NAME_BYTES)].to_owned(),
        outcome: report.outcome,
        similarity: report.similarity,
        complete: report.complete,
        warnings,
        shares: Some(report.shares()),
        error,
        leads: report.leads.len() as u32,
    }
}

/// The bit of "no verdict" is set too.
fn traits(job: &api::Job, report: &api::ReportSummary) -> i64 {
    let warned = if report.warnings.is_empty() && report.complete { 0 } else { WARNED };
    1 << job.review_of(report.member).map_or(0, |review| review.verdict) | 1 << (OUTCOME_BITS + report.outcome) | warned
}

/// The members of a job that a request selects, as the end of a statement whose one value is the text to look for.
fn selected_members(asked: &api::ListJobsRequest) -> String {
    let traits = asked_traits(asked) | i64::from(asked.awaiting_verdict) << Verdict::Unspecified as i32;
    let fits = if bare(&asked.query).is_empty() { "? = ''" } else { "replace(m.search, ?, '') != m.search" };
    format!("FROM job_members m WHERE m.job = number AND (m.traits & {traits}) = {traits} AND {fits}")
}

fn asked_traits(asked: &api::ListJobsRequest) -> i64 {
    let bit = |value: i32, from: i32| if value == 0 { 0 } else { 1_i64 << (from + value.clamp(0, OUTCOME_BITS - 1)) };
    bit(asked.verdict, 0) | bit(asked.outcome, OUTCOME_BITS) | if asked.warned { WARNED } else { 0 }
}

/// The conditions that a request sets, and their values. In an archive, one member must meet them all.
fn selection(asked: &api::ListJobsRequest) -> (String, Vec<Box<dyn Param>>) {
    let query = bare(&asked.query);
    let mut sql = format!("(report_count <= 1 OR EXISTS (SELECT 1 {}))", selected_members(asked));
    let mut values: Vec<Box<dyn Param>> = vec![Box::new(query.clone())];
    for (column, value) in [("order_id", &asked.order_id), ("author_id", &asked.author_id)] {
        if !value.is_empty() {
            sql += &format!(" AND {column} = ?");
            values.push(Box::new(value.clone()));
        }
    }
    if !query.is_empty() {
        sql += " AND replace(search, ?, '') != search";
        values.push(Box::new(query));
    }
    let mut states: Vec<String> = asked.states.iter().map(|state| state.clamp(&0, &9).to_string()).collect();
    states.sort();
    states.dedup();
    if !states.is_empty() {
        sql += &format!(" AND state IN ({})", states.join(", "));
    }
    let score = |share: f64| (share * 1e6).round() as i64;
    let least = asked.min_similarity.or(asked.max_similarity.map(|_| 0.0));
    let bounds = [
        ("score >=", least.map(|share| score(share).max(0))),
        ("score <=", asked.max_similarity.map(score)),
        ("created >=", asked.since.as_ref().map(time::to_millis)),
        ("created <", asked.before.as_ref().map(time::to_millis)),
    ];
    for (test, bound) in bounds.into_iter().filter_map(|(test, bound)| Some((test, bound?))) {
        sql += &format!(" AND {test} ?");
        values.push(Box::new(bound));
    }
    if asked.awaiting_verdict {
        sql += " AND awaiting != 0";
    }
    let traits = asked_traits(asked);
    if traits != 0 {
        sql += &format!(" AND state = {DONE} AND (traits & {traits}) = {traits}");
    }
    (sql, values)
}

impl JobReader<'_> {
    /// Up to `limit` selected jobs after a place, each with its own place: its score and its number.
    pub fn list(
        &self,
        asked: &api::ListJobsRequest,
        sorting: Sorting,
        after: Option<(i64, JobNumber)>,
        limit: usize,
    ) -> Result<Vec<(i64, JobNumber)>> {
        let (selected, values) = selection(asked);
        let (sign, way, end) = if sorting.descending { ("<", "DESC", i64::MAX) } else { (">", "ASC", i64::MIN) };
        let (score, number) = after.unwrap_or((end, JobNumber(end)));
        let (rest, place): (String, &[&dyn Param]) = match sorting.by_score {
            true => {
                (format!("(score, number) {sign} (?, ?) ORDER BY score {way}, number {way}"), params![score, number])
            }
            false => (format!("number {sign} ? ORDER BY number {way}"), params![number]),
        };
        let values = Vec::from_iter(
            values.iter().map(|value| &**value as &dyn Param).chain(place.iter().copied()).chain([&limit as _]),
        );
        let sql = format!("SELECT score, number FROM jobs WHERE {selected} AND {rest} LIMIT ?");
        self.connection.all(&sql, &values, |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// How many jobs are selected, and how many rows a list has for them.
    pub fn count(&self, asked: &api::ListJobsRequest) -> Result<(u32, u32)> {
        let ((selected, values), query) = (selection(asked), bare(&asked.query));
        let values =
            Vec::from_iter([&query as &dyn Param].into_iter().chain(values.iter().map(|value| &**value as &dyn Param)));
        let rows = format!("CASE WHEN report_count <= 1 THEN 1 ELSE (SELECT count(*) {}) END", selected_members(asked));
        let sql = format!("SELECT count(*), CAST(coalesce(sum({rows}), 0) AS BIGINT) FROM jobs WHERE {selected}");
        Ok(self.connection.first(&sql, &values, |row| Ok((row.get(0)?, row.get(1)?)))?.unwrap_or_default())
    }

    /// Where a job stands in any list: its score and its number.
    pub fn place(&self, number: JobNumber) -> Result<(i64, JobNumber)> {
        Ok((self.connection.value("SELECT score FROM jobs WHERE number = ?", params![number])?, number))
    }

    /// Whether an earlier format has left jobs without the columns that a list needs.
    pub fn any_unlisted(&self) -> Result<bool> {
        self.connection.value("SELECT EXISTS (SELECT 1 FROM jobs WHERE search = '')", params![])
    }
}

impl JobWriter<'_> {
    /// Fills the columns of some jobs that an earlier format left without them.
    pub fn list_unlisted(&self) -> Result<()> {
        let numbers: Vec<JobNumber> =
            self.connection.column("SELECT number FROM jobs WHERE search = '' LIMIT 500", params![])?;
        for &number in &numbers {
            // A damaged result must not keep the store from opening.
            let result = self.result(number).ok().flatten().unwrap_or_default();
            self.summarise(number, &result)?;
            for review in self.job(number)?.reviews {
                result
                    .reports()
                    .get(review.member as usize)
                    .map_or(Ok(()), |report| self.put_review(number, &review, report))?;
            }
        }
        Ok(())
    }

    /// Keeps what a list shows of a result.
    pub fn summarise(&self, number: JobNumber, result: &api::CheckSubmissionResponse) -> Result<()> {
        let mut reports =
            Vec::from_iter(result.reports().iter().zip(0..).map(|(report, member)| summary(report, member)));
        reports.sort_by_key(|report| report.error.is_some());
        reports.truncate(SUMMARIES);
        reports.sort_by_key(|report| report.member);
        let summaries = api::Job { reports, ..Default::default() }.encode_to_vec();
        let sql = "UPDATE jobs SET reports = ?, report_count = ? WHERE number = ?";
        self.connection.run(sql, params![summaries, result.reports().len(), number])?;
        self.relist(number, None)
    }

    /// Brings the columns up to date with a job's reports and reviews, of which `only` one may have changed.
    pub(super) fn relist(&self, number: JobNumber, only: Option<u32>) -> Result<()> {
        let job = self.job(number)?;
        let changed =
            |report: &&api::ReportSummary| job.reports.len() > 1 && only.is_none_or(|only| only == report.member);
        for report in job.reports.iter().filter(changed) {
            let sql = "INSERT INTO job_members VALUES (?1, ?2, ?3, ?4)
                       ON CONFLICT (job, member) DO UPDATE SET traits = ?3, search = ?4";
            self.connection
                .run(sql, params![number, report.member, traits(&job, report), search_text(&job, Some(report))])?;
        }
        let score = |report: &api::ReportSummary| {
            job.review_of(report.member).map_or(report.similarity, |review| review.similarity)
        };
        let score = job.reports.iter().map(|report| (score(report) * 1e6).round() as i64).max().unwrap_or(-1);
        let traits = job.reports.iter().fold(0, |all, report| all | traits(&job, report));
        let awaiting = traits & 1 << Verdict::Unspecified as i32 != 0 && job.superseded_by.is_empty();
        let sql = "UPDATE jobs SET awaiting = ?, score = ?, traits = ?, search = ? WHERE number = ?";
        self.connection.run(sql, params![awaiting, score, traits, search_text(&job, None), number])
    }
}
