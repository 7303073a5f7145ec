//! Runs rescans, reindexing and backups by cron expressions.

mod backups;
mod timetable;

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use self::timetable::Timetable;
use crate::api;
use crate::archive::store::{ScheduleRecord, Store};
use crate::background::threads::Threads;
use crate::config::ScheduleSettings;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::model::{Task, time};

/// A sleep does not follow the wall clock through a suspend or a correction, so none is longer than this.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);

type Action = fn(&Corpus, &Task) -> Result<()>;

/// A thread for each scheduled task, so that a long rescan does not delay a backup.
pub struct Scheduler {
    entries: Vec<Arc<Entry>>,
    threads: Threads,
}

struct Entry {
    name: &'static str,
    action: Action,
    expression: String,
    time_zone: String,
    timetable: Timetable,
    record: Mutex<ScheduleRecord>,
}

impl Scheduler {
    pub fn start(corpus: Arc<Corpus>) -> Result<Self> {
        let (entries, threads) = (entries(&corpus.store, &corpus.config().schedule)?, Threads::default());
        for entry in &entries {
            let (name, entry, corpus) = (entry.name, Arc::clone(entry), Arc::clone(&corpus));
            threads.spawn(name, move |lifetime| entry.follow(&corpus, lifetime)).inspect_err(|_| threads.stop())?;
        }
        Ok(Self { entries, threads })
    }

    pub fn stop(&self) {
        self.threads.stop();
    }

    pub fn annotate(&self, status: &mut api::GetStatusResponse) {
        for entry in &self.entries {
            let record = entry.record.lock().clone();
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
    let tasks: [(&str, &String, Action); 3] = [
        ("rescan", &settings.rescan, |corpus, task| corpus.rescan(task).map(drop)),
        ("reindex", &settings.reindex, reindex),
        ("backup", &settings.backup, backups::write),
    ];
    let mut entries = Vec::new();
    for (name, expression, action) in tasks {
        let Some(cron) = ScheduleSettings::cron(name, expression)? else {
            store.forget_schedule(name)?;
            continue;
        };
        let rule = format!("{expression} {}", settings.time_zone);
        entries.push(Arc::new(Entry {
            name,
            action,
            expression: expression.clone(),
            time_zone: settings.time_zone.clone(),
            timetable: Timetable { cron, zone: settings.zone()? },
            record: Mutex::new(store.adopt_schedule(name, &rule, time::now_millis())?),
        }));
    }
    Ok(entries)
}

fn reindex(corpus: &Corpus, task: &Task) -> Result<()> {
    corpus.start_reindex(api::StartReindexRequest {}, task)?;
    corpus.wait_for_rebuild(task)
}

impl Entry {
    fn follow(&self, corpus: &Corpus, lifetime: &Task) {
        while lifetime.proceed().is_ok() {
            let settled = self.record.lock().settled;
            let Some(due) = self.timetable.next_after(settled) else { return };
            match u64::try_from(due - time::now_millis()) {
                Ok(wait @ 1..) => thread::park_timeout(Duration::from_millis(wait).min(LONGEST_SLEEP)),
                _ => self.run(corpus, lifetime),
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
        if let Err(error) = corpus.store.save_schedule(self.name, &record) {
            tracing::warn!(task = self.name, %error, "a scheduled run was not recorded, so a restart repeats it");
        }
        *self.record.lock() = record;
    }
}
