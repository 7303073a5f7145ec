//! One submission's web check, in rounds: a few queries, the pages that they return, and then
//! queries only for what those pages left unexplained.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use url::Url;

use super::cache::{Page, digest};
use super::provider::Answer;
use super::queries::{Phrases, Plan, Run};
use super::urls::{self, Ranking};
use super::{Web, provider};
use crate::api::{self, Stage};
use crate::check::{Check, describe};
use crate::error::{Error, Reason, Result};
use crate::extract::Extractor;
use crate::matching::text::Analysed;
use crate::model::{Task, parallel, time};

/// Few enough that a text copied whole costs little, and enough to keep the fetchers busy.
const QUERIES_PER_ROUND: usize = 8;
/// One query's ten votes weigh just under three together, so this reaches every page that has a whole vote.
const PAGES_PER_QUERY: usize = 3;
const PARALLEL_FETCHES: usize = 8;
/// A search found the page for the submission's words, so one this short that has none of them is not what was indexed.
const FEWEST_UNRELATED_WORDS: usize = 60;
/// The share of the time left that the web may use. The rest is for writing the report.
const TIME_SHARE: f64 = 0.8;
/// Time that the web never uses, so that the members of an archive cannot take their shares of all the time.
const TIME_RESERVE: Duration = Duration::from_secs(2);
/// The time for the web in a check that has no deadline of its own.
const DEFAULT_TIME: Duration = Duration::from_secs(600);
/// After this many answers in a row with failed engines and no result, the provider is put to the test.
const EMPTY_FAILURES: u32 = 3;
/// Any working search engine finds this, so it tells a blocked provider from an original text.
const CONTROL_QUERY: &str = "\"to be or not to be that is the question\"";
/// How many cited pages beyond the limit are listed. A text can cite any number, and a report must fit a message.
const MOST_SURPLUS: usize = 100;

struct Search<'a> {
    web: &'a Web,
    extractor: &'a Extractor,
    /// Ends before the caller's task does.
    task: Task,
    report: api::WebCheck,
    ranking: Ranking,
    language: String,
    /// The runs whose queries were answered, each with the identity of its first result.
    searched: Vec<(Run, Option<String>)>,
    empty_failures: u32,
    /// The provider has found something for some query.
    works: bool,
    /// The identities of the pages that were read.
    readable: HashSet<String>,
    /// The identities of the addresses that were fetched or tried.
    tried: HashSet<String>,
    /// The hashes of the pages that were compared.
    compared: HashSet<String>,
}

impl Web {
    /// Adds the pages that hold the submission's text to `check`. What goes wrong out there is no
    /// error of this call: it is in the result, beside what was found until then.
    pub fn check(&self, check: &mut Check, extractor: &Extractor, task: &Task) -> Result<api::WebCheck> {
        let provider = provider::name(provider::provider_of(&self.settings)?).to_owned();
        task.enter(Stage::Web)?;
        self.cache.sweep();
        let now = Instant::now();
        let allowed = task.deadline().map_or(DEFAULT_TIME, |end| {
            let left = end.saturating_duration_since(now);
            left.mul_f64(TIME_SHARE).min(left.saturating_sub(TIME_RESERVE))
        });
        let check_time = Some(time::from_millis(time::now_millis()));
        let mut search = Search {
            web: self,
            extractor,
            task: task.clone().until(now + allowed),
            report: api::WebCheck { provider, check_time, ..Default::default() },
            ranking: Ranking::default(),
            searched: Vec::new(),
            language: describe::languages(check.text()).into_iter().next().unwrap_or_default().code,
            empty_failures: 0,
            works: false,
            readable: HashSet::new(),
            tried: HashSet::new(),
            compared: HashSet::new(),
        };
        if let Err(mut error) = search.run(check) {
            task.proceed()?;
            if error.reason == Reason::DeadlineExceeded {
                error = Error::new(error.reason, "the time ran out")
                    .hint("; allow the check more time, or lower web.max_queries");
            }
            search.report.error = Some(error.into());
        }
        let compared = search
            .searched
            .iter()
            .filter(|(_, first)| search.works && first.as_ref().is_none_or(|url| search.readable.contains(url)));
        let compared: Vec<Run> = compared.map(|(run, _)| run.clone()).collect();
        let coverage = Phrases(check.text()).coverage(&check.counted_words(), &open_words(check), &compared);
        Ok(api::WebCheck { coverage, ..search.report })
    }
}

/// For each word, whether it counts and no counted match explains it.
fn open_words(check: &Check) -> Vec<bool> {
    let mut open = vec![false; check.text().words.len()];
    check.unexplained().into_iter().for_each(|words| open[words].fill(true));
    open
}

impl Search<'_> {
    fn run(&mut self, check: &mut Check) -> Result<()> {
        let max_pages = self.web.settings.max_pages as usize;
        // Half at most, so that a long reference list cannot use up the pages.
        let mut cited = urls::cited(check.text().text());
        for url in cited.split_off(cited.len().min(max_pages / 2)).iter().take(MOST_SURPLUS) {
            self.list_unread(
                url.as_str(),
                Error::new(Reason::FetchRefused, "too many pages are cited").hint("; raise web.max_pages"),
            );
        }
        let room = max_pages - cited.len();
        self.read(cited, check)?;

        let Plan { runs, budget } =
            Phrases(check.text()).plan(&open_words(check), self.web.settings.max_queries as usize);
        let mut plan = runs.into_iter();
        let mut asked = HashMap::new();
        let (mut found, mut readable) = (0, 0);
        while plan.len() > 0 && self.queries() < budget {
            let open = open_words(check);
            let still_open = |run: &Run| 2 * open[run.clone()].iter().filter(|&&open| open).count() > run.len();
            let mut round = plan.by_ref().filter(still_open).take(QUERIES_PER_ROUND.min(budget - self.queries()));
            let answered = round.try_for_each(|run| self.ask(Phrases(check.text()).query(&run), run, &mut asked));

            // The queries to come keep their share of the pages.
            let (sent, expected) = (self.queries(), budget.min(self.queries() + plan.len()));
            let earned = (sent * PAGES_PER_QUERY).min((room * sent).div_ceil(expected.max(1)));
            let untried = self.ranking.best().filter(|url| !self.tried.contains(&urls::identity(url)));
            let urls: Vec<Url> = untried.take(earned.saturating_sub(found)).cloned().collect();
            found += urls.len();
            readable += self.read(urls, check)?;
            answered?;
        }
        if self.queries() > 0 && (!self.works || self.empty_failures > 0) {
            self.control()?;
        }
        let is_unread = |url: &String| self.tried.contains(url) && !self.readable.contains(url);
        if 2 * readable < found || self.searched.iter().filter_map(|(_, first)| first.as_ref()).any(is_unread) {
            let message = "most of the pages that the search found, or a query's first result, could not be read; see the list of unread pages";
            return Err(Error::new(Reason::FetchFailed, message));
        }
        if self.ranking.leaders().any(|url| !self.tried.contains(&urls::identity(url))) {
            let message = "some queries' best pages were not fetched";
            return Err(Error::new(Reason::FetchRefused, message).hint("; raise web.max_pages"));
        }
        Ok(())
    }

    fn queries(&self) -> usize {
        self.report.queries as usize
    }

    /// `asked` has the first result of each query so far.
    fn ask(&mut self, query: String, run: Run, asked: &mut HashMap<String, Option<String>>) -> Result<()> {
        if !asked.contains_key(&query) {
            self.task.proceed()?;
            self.report.queries += 1;
            let Answer { urls, silent_engines } = self.web.provider.search(&query, &self.language, &self.task)?;
            self.works |= !urls.is_empty();
            self.empty_failures =
                if urls.is_empty() && !silent_engines.is_empty() { self.empty_failures + 1 } else { 0 };
            self.report.silent_engines =
                Vec::from_iter(BTreeSet::from_iter(self.report.silent_engines.drain(..).chain(silent_engines)));
            asked.insert(query.clone(), urls.first().map(urls::identity));
            self.ranking.count(urls);
            if self.empty_failures == EMPTY_FAILURES {
                self.control()?;
            }
        }
        self.searched.push((run, asked.get(&query).cloned().flatten()));
        Ok(())
    }

    fn control(&mut self) -> Result<()> {
        if self.web.provider.search(CONTROL_QUERY, "", &self.task)?.urls.is_empty() {
            self.searched
                .truncate(self.searched.iter().rposition(|(_, first)| first.is_some()).map_or(0, |last| last + 1));
            let message = "the search provider finds nothing even for a famous phrase, so its engines are blocked or failing; see its statistics";
            return Err(Error::new(Reason::ProviderFailed, message));
        }
        self.works = true;
        Ok(())
    }

    /// Fetches and compares the pages. Returns how many could be read.
    fn read(&mut self, urls: Vec<Url>, check: &mut Check) -> Result<usize> {
        self.tried.extend(urls.iter().map(urls::identity));
        let (web, extractor, task) = (self.web, self.extractor, self.task.clone());
        let mut readable = 0;
        // In order, so that the report does not depend on which site was quicker.
        let fetch = |url: &Url| (url.clone(), web.page(url, extractor, &task));
        parallel::in_order(&urls, PARALLEL_FETCHES, fetch, |(url, page)| {
            match page.and_then(|page| self.compare(page, check)) {
                Ok(()) => readable += usize::from(self.readable.insert(urls::identity(&url))),
                Err(error) => self.list_unread(url.as_str(), error),
            }
            Ok::<(), Error>(())
        })?;
        task.proceed().map(|()| readable)
    }

    fn compare(&mut self, page: Page, check: &mut Check) -> Result<()> {
        let Page { url, fetched, hash, extracted } = page;
        if !self.compared.contains(&hash) {
            self.task.proceed()?;
            if let Some(unread) = extracted.layout.unread.first() {
                self.list_unread(&url, Error::new(Reason::NoText, unread.explanation.clone()));
            }
            let text = Analysed::new(extracted);
            let document = api::Document {
                id: format!("web-{}", digest(url.as_bytes())),
                path: url.clone(),
                url,
                origin: api::Origin::Web.into(),
                words: text.words.len() as u32,
                format: text.extracted.format.name().to_owned(),
                content_hash: hash.clone(),
                fetch_time: Some(time::from_millis(fetched)),
                properties: text.extracted.properties.to_api(),
                partial: !text.extracted.layout.unread.is_empty(),
                ..Default::default()
            };
            let known = check.evidence.findings.len();
            check.add_source(vec![document], &text);
            if text.words.len() < FEWEST_UNRELATED_WORDS && check.evidence.findings.len() == known {
                let message =
                    "it has only a few unrelated words, as when a site turns programs away; open it in a browser";
                return Err(Error::new(Reason::NoText, message));
            }
            self.compared.insert(hash);
        }
        self.report.pages_read += 1;
        Ok(())
    }

    fn list_unread(&mut self, url: &str, error: Error) {
        self.report.unread_pages.push(api::UnreadPage { url: url.to_owned(), error: Some(error.into()) });
    }
}
