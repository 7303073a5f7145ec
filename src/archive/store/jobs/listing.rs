//! The work list: the columns that jobs are selected and sorted by, and the pages that they give.

use prost::Message;

use super::{DONE, JobNumber, JobReader, JobWriter};
use crate::api::{self, FlagKind, Verdict};
use crate::archive::store::sql::{Param, params};
use crate::error::{Error, Result};

/// A job travels with this many of its members' summaries.
const SUMMARIES: usize = 200;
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

pub(super) fn search_text(job: &api::Job) -> String {
    let names = job.reports.iter().map(|report| &report.name).chain(job.reviews.iter().map(|review| &review.note));
    let parts = [&job.name, &job.order_id, &job.author_id].into_iter().chain(names);
    parts.flat_map(|part| [part, "\n"]).collect::<String>().to_lowercase()
}

/// The conditions that a request sets, and their values.
fn selection(asked: &api::ListJobsRequest) -> (String, Vec<Box<dyn Param>>) {
    let (mut sql, mut values) = (String::from("1 = 1"), Vec::<Box<dyn Param>>::new());
    for (column, value) in [("order_id", &asked.order_id), ("author_id", &asked.author_id)] {
        if !value.is_empty() {
            sql += &format!(" AND {column} = ?");
            values.push(Box::new(value.clone()));
        }
    }
    let query = asked.query.trim().to_lowercase();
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
    if asked.awaiting_verdict {
        sql += " AND awaiting != 0";
    }
    let bit = |value: i32, from: i32| if value == 0 { 0 } else { 1_i64 << (from + value.clamp(0, OUTCOME_BITS - 1)) };
    let traits = bit(asked.verdict, 0) | bit(asked.outcome, OUTCOME_BITS) | if asked.warned { WARNED } else { 0 };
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

    pub fn count(&self, asked: &api::ListJobsRequest) -> Result<u32> {
        let (selected, values) = selection(asked);
        let values = Vec::from_iter(values.iter().map(|value| &**value as &dyn Param));
        self.connection.value(&format!("SELECT count(*) FROM jobs WHERE {selected}"), &values)
    }
}

impl JobWriter<'_> {
    /// Fills the columns of some jobs that an earlier format left without them. False if none was left.
    pub fn list_unlisted(&self) -> Result<bool> {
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
        Ok(!numbers.is_empty())
    }

    /// Keeps what a list shows of a result.
    pub fn summarise(&self, number: JobNumber, result: &api::CheckSubmissionResponse) -> Result<()> {
        let harmless = [FlagKind::Ocr, FlagKind::ReportCut, FlagKind::TextDeleted];
        let summary = |(report, member): (&api::Report, u32)| {
            let mut warnings: Vec<i32> =
                report.flags.iter().filter(|flag| !harmless.contains(&flag.kind())).map(|flag| flag.kind).collect();
            warnings.sort_unstable();
            warnings.dedup();
            let api::Report { outcome, similarity, complete, name, .. } = report;
            let name = name[..name.floor_char_boundary(NAME_BYTES)].to_owned();
            api::ReportSummary {
                member,
                name,
                outcome: *outcome,
                similarity: *similarity,
                complete: *complete,
                warnings,
            }
        };
        let mut reports: Vec<_> = result.reports().iter().zip(0..).map(summary).collect();
        reports.sort_by(|a, b| b.similarity.total_cmp(&a.similarity).then(a.complete.cmp(&b.complete)));
        reports.truncate(SUMMARIES);
        reports.sort_by_key(|report| report.member);
        let summaries = api::Job { reports, ..Default::default() }.encode_to_vec();
        let sql = "UPDATE jobs SET reports = ?, report_count = ? WHERE number = ?";
        self.connection.run(sql, params![summaries, result.reports().len(), number])?;
        self.relist(number)
    }

    /// Brings the columns up to date with a job's reports and reviews.
    pub(super) fn relist(&self, number: JobNumber) -> Result<()> {
        let job = self.job(number)?;
        let reviewed = |report: &api::ReportSummary| job.reviews.iter().find(|review| review.member == report.member);
        let score =
            |report: &api::ReportSummary| reviewed(report).map_or(report.similarity, |review| review.similarity);
        let score = job.reports.iter().map(|report| (score(report) * 1e6) as i64).max().unwrap_or(-1);
        let of_report = |report: &api::ReportSummary| {
            1 << (OUTCOME_BITS + report.outcome)
                | if report.warnings.is_empty() && report.complete { 0 } else { WARNED }
        };
        let verdicts = job.reviews.iter().filter(|review| review.verdict() != Verdict::Unspecified);
        let traits = job.reports.iter().map(of_report).chain(verdicts.clone().map(|review| 1 << review.verdict));
        let sql =
            "UPDATE jobs SET awaiting = CASE WHEN report_count > ? THEN 1 ELSE 0 END, score = ?, traits = ?, search = ?
                   WHERE number = ?";
        let traits: i64 = traits.fold(0, |all, bits| all | bits);
        self.connection.run(sql, params![verdicts.count(), score, traits, search_text(&job), number])
    }
}
