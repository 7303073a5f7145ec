//! Runs rescans, reindexing and backups by cron expressions.

mod backups;
mod timetable;

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use self::timetable::Timetable;
use crate::archive::store::{ScheduleRecord, Store};
use crate::background::threads::Threads;
use crate::config::ScheduleSettings;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::model::{Task, time};
use crate::{api, extract};

/// A sleep does not follow the wall clock through a suspend or a correction, so none is longer than this.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);

/// How soon a task looks again when another node has it, or the store is out of reach.
const RETRY: Duration = Duration::from_secs(1);

type Action = fn(&Corpus, &Task) -> Result<()>;

/// A thread for each scheduled task, so that a long rescan does not delay a backup.
pub struct Scheduler {
    entries: Vec<Arc<Entry>>,
    store: Arc<Store>,
    threads: Threads,
}

struct Entry {
    name: &'static str,
    action: Action,
    expression: String,
    time_zone: String,
    timetable: Timetable,
}

impl Scheduler {
    pub fn start(corpus: Arc<Corpus>) -> Result<Self> {
        let (entries, threads) = (entries(&corpus.store, &corpus.config().schedule)?, Threads::default());
        for entry in &entries {
            let (name, entry, corpus) = (entry.name, Arc::clone(entry), Arc::clone(&corpus));
            threads.spawn(name, move |lifetime| entry.follow(&corpus, lifetime)).inspect_err(|_| threads.stop())?;
        }
        let upgraded = Arc::clone(&corpus);
        threads
            .spawn("reextract", move |lifetime| read_outdated(&upgraded, lifetime))
            .inspect_err(|_| threads.stop())?;
        let erasing = Arc::clone(&corpus);
        threads.spawn("erasures", move |lifetime| copy_erasures(&erasing, lifetime)).inspect_err(|_| threads.stop())?;
        Ok(Self { entries, store: Arc::clone(&corpus.store), threads })
    }

    pub fn stop(&self) {
        self.threads.stop();
    }

    pub fn annotate(&self, status: &mut api::GetStatusResponse) {
        for entry in &self.entries {
            let Ok(Some(record)) = self.store.schedule(entry.name) else { continue };
            if let Some(error) = &record.last_error {
                status.warnings.push(format!("The last scheduled {} failed: {}", entry.name, error.message));
            }
            status.schedules.push(api::ScheduleStatus {
                task: entry.name.to_owned(),
                cron: entry.expression.clone(),
                time_zone: entry.time_zone.clone(),
                last_run_time: record.last_run.map(time::from_millis),
                next_run_time: entry.timetable.next_after(record.settled).map(time::from_millis),
                last_error: record.last_error,
            });
        }
    }
}

fn entries(store: &Store, settings: &ScheduleSettings) -> Result<Vec<Arc<Entry>>> {
    let tasks: [(&str, &String, Action); 4] = [
        ("rescan", &settings.rescan, |corpus, task| corpus.rescan(task).map(drop)),
        ("reindex", &settings.reindex, reindex),
        ("backup", &settings.backup, backups::write),
        ("writers", &settings.writers, |corpus, task| corpus.update_writers(task, &drop)),
    ];
    let mut entries = Vec::new();
    for (name, expression, action) in tasks {
        let Some(cron) = ScheduleSettings::cron(name, expression)? else {
            store.forget_schedule(name)?;
            continue;
        };
        let rule = format!("{expression} {}", settings.time_zone);
        store.adopt_schedule(name, &rule, time::now_millis())?;
        entries.push(Arc::new(Entry {
            name,
            action,
            expression: expression.clone(),
            time_zone: settings.time_zone.clone(),
            timetable: Timetable { cron, zone: settings.zone()? },
        }));
    }
    Ok(entries)
}

/// Another node may have taken an erasure, and this one's backups may lie on a disk of its own.
fn copy_erasures(corpus: &Corpus, lifetime: &Task) {
    let mut copied = 0;
    while lifetime.proceed().is_ok() {
        if let Ok(counters) = corpus.store.read().and_then(|reader| reader.counters())
            && counters.erasures != copied
            && let Ok(warnings) = corpus.copy_erasures()
        {
            warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
            copied = counters.erasures;
        }
        thread::park_timeout(RETRY);
    }
}

fn reindex(corpus: &Corpus, task: &Task) -> Result<()> {
    corpus.start_reindex(api::StartReindexRequest {}, task)?;
    corpus.wait_for_rebuild(task)
}

impl Entry {
    fn follow(&self, corpus: &Corpus, lifetime: &Task) {
        while lifetime.proceed().is_ok() {
            // The record is read each time, since another node may have had the last run.
            let next =
                corpus.store.schedule(self.name).ok().flatten().map(|record| self.timetable.next_after(record.settled));
            let wait = next.map_or(Some(RETRY), |due| {
                u64::try_from(due? - time::now_millis()).map(Duration::from_millis).ok().or(Some(Duration::ZERO))
            });
            match wait {
                None => return,
                Some(Duration::ZERO) if corpus.store.lease(self.name).unwrap_or(false) => self.run(corpus, lifetime),
                Some(Duration::ZERO) => thread::park_timeout(RETRY),
                Some(wait) => thread::park_timeout(wait.min(LONGEST_SLEEP)),
            }
        }
    }

    /// One run settles every time that has passed, so runs missed during downtime are caught up once.
    fn run(&self, corpus: &Corpus, lifetime: &Task) {
        let started = time::now_millis();
        let outcome = (self.action)(corpus, lifetime);
        match &outcome {
            Ok(()) => tracing::info!(task = self.name, "a scheduled task is done"),
            // The daemon is stopping, and the run is still owed.
            Err(_) if lifetime.proceed().is_err() => return,
            Err(error) => tracing::error!(task = self.name, %error, "a scheduled task failed"),
        }
        let settled = time::now_millis().max(started);
        let record = ScheduleRecord { settled, last_run: Some(started), last_error: outcome.err().map(Into::into) };
        while let Err(error) = corpus.store.save_schedule(self.name, &record) {
            tracing::warn!(task = self.name, %error, "a scheduled run could not be recorded");
            thread::park_timeout(LONGEST_SLEEP);
            if lifetime.proceed().is_err() {
                return;
            }
        }
    }
}

/// After an upgrade, reads the outdated and the formerly unsupported files again, once.
fn read_outdated(corpus: &Corpus, lifetime: &Task) {
    const NAME: &str = "reextract";
    let run = || {
        let (store, now) = (&corpus.store, time::now_millis());
        store.adopt_schedule(NAME, "", now)?;
        let done = store.schedule(NAME)?.and_then(|record| record.last_run);
        let outdated = store.read()?.count_read_before(extract::VERSION)? > 0;
        // The record's last run holds the extractor's version, so that missing files are not looked for at every start.
        if outdated && done != Some(extract::VERSION.into()) && store.lease(NAME)? {
            corpus.reextract(api::ReextractRequest::default(), lifetime, &drop)?;
            store.save_schedule(
                NAME,
                &ScheduleRecord { settled: now, last_run: Some(extract::VERSION.into()), last_error: None },
            )?;
            tracing::info!("the outdated documents have been read again");
        }
        Ok::<(), crate::error::Error>(())
    };
    if let Err(error) = run()
        && lifetime.proceed().is_ok()
    {
        tracing::warn!(%error, "the outdated documents were not read again; run `corpusd reextract`");
    }
}
