//! Cron schedules for rescans, reindexing and backups.

use std::fs;

use super::client::edit_store;
use crate::support::{Prose, Scratch, poll, until};

const EVERY_SECOND: &str = "* * * * * *";
/// Half a year from now, so that it is never due while a test runs.
fn yearly() -> String {
    let month: u8 = jiff::Timestamp::now().strftime("%m").to_string().parse().unwrap();
    format!("0 9 1 {} *", (month + 5) % 12 + 1)
}

fn names(scratch: &Scratch, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(scratch.path(folder)).into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_rescan_and_a_reindex_run_on_schedule() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(1));
    scratch.write("orders/1/a.txt", prose.text(90));
    scratch.ok(&["ingest", "orders"]);
    let generation = scratch.status().index.unwrap().generation;
    scratch.config(&format!("[schedule]\nrescan = '{EVERY_SECOND}'\nreindex = '{EVERY_SECOND}'"));
    let daemon = scratch.serve(&[]);
    let essay = prose.text(90);
    scratch.write("orders/2/b.txt", &essay);
    until("the rescan", || !daemon.check(&essay).sources.is_empty());
    until("two rebuilds", || daemon.status().index.unwrap().generation >= generation + 2);
    assert!(daemon.status().schedules.iter().all(|task| task.last_run_time.is_some() && task.last_error.is_none()));
    daemon.stop();
}

#[test]
fn runs_missed_during_downtime_are_caught_up_once() {
    let scratch = Scratch::on_sqlite();
    scratch.config(&format!("[schedule]\nbackup = '{}'", yearly()));
    let daemon = scratch.serve(&[]);
    daemon.add("a", &Prose::new(2).text(90));
    let planned = daemon.status().schedules.remove(0);
    assert_eq!(planned.last_run_time, None);
    daemon.stop();

    edit_store(&scratch, "UPDATE schedules SET settled = settled - 5 * 365 * 86400000");
    let daemon = scratch.serve(&[]);
    let caught_up = poll("the run", || daemon.status().schedules.pop().filter(|task| task.last_run_time.is_some()));
    assert_eq!(caught_up.next_run_time, planned.next_run_time);
    daemon.stop();
    assert_eq!(scratch.serve(&[]).status().schedules, [caught_up]);

    let [backup] = &names(&scratch, "corpusd-data/backups")[..] else { panic!("there must be one backup") };
    scratch.ok(&["restore", &format!("corpusd-data/backups/{backup}"), "--data", "restored"]);
    assert_eq!(scratch.ok(&["status", "--json", "--data", "restored"]).one::<serde_json::Value>()["documents"], 1);
}

#[test]
fn only_the_newest_scheduled_backups_are_kept() {
    let scratch = Scratch::on_sqlite();
    for name in [
        "by-hand.sqlite",
        "scheduled-20200101T000000Z.sqlite",
        "scheduled-20210101T000000Z.sqlite",
        "scheduled-notes.sqlite",
    ] {
        scratch.write(format!("safe/{name}"), "old");
    }
    let folder = scratch.path("safe");
    scratch.config(&format!("[schedule]\nbackup = '{}'\nbackups_kept = 2\nbackup_folder = {folder:?}", yearly()));
    scratch.serve(&[]).stop();
    edit_store(&scratch, "UPDATE schedules SET settled = 0");
    let daemon = scratch.serve(&[]);
    until("the backup", || daemon.status().schedules[0].last_run_time.is_some());
    let mut kept = names(&scratch, "safe");
    assert!(kept.remove(2).starts_with("scheduled-2"));
    assert_eq!(kept, ["by-hand.sqlite", "scheduled-20210101T000000Z.sqlite", "scheduled-notes.sqlite"]);
}

#[test]
fn a_failed_run_shows_in_the_status() {
    let scratch = Scratch::new();
    let not_a_folder = scratch.write("file", "x");
    scratch.config(&format!("[schedule]\nbackup = '{EVERY_SECOND}'\nbackup_folder = {not_a_folder:?}"));
    let daemon = scratch.serve(&[]);
    assert_eq!(poll("the failure", || daemon.status().schedules.remove(0).last_error).reason, "STORAGE");
    assert!(daemon.status().warnings.iter().any(|warning| warning.contains("scheduled backup failed")));
}

#[needs(tzdata)]
#[test]
fn an_expression_is_read_in_its_time_zone() {
    let scratch = Scratch::new();
    scratch.config(&format!("[schedule]\nrescan = '{}'\ntime_zone = 'Asia/Kolkata'", yearly()));
    let next = scratch.serve(&[]).status().schedules[0].next_run_time.unwrap();
    assert_eq!(next.seconds % 86_400, 3 * 3600 + 1800);
}

#[test]
fn a_schedule_that_cannot_work_is_refused() {
    let scratch = Scratch::new();
    for (key, value) in [("backup", "daily"), ("rescan", "0 0 30 2 *"), ("time_zone", "Mars/Olympus")] {
        scratch.config(&format!("[schedule]\n{key} = '{value}'"));
        assert!(scratch.run(&["status"]).exits(2).stderr.contains(&format!("schedule.{key}")));
    }
}
