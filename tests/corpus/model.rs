//! Random operations must leave the documents and matches of a plain model, and of a fresh rebuild.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::*;
use crate::support::wait;

/// Few, so that operations collide.
const TEXTS: u64 = 8;
const NAMES: u64 = 6;
const STEPS: usize = 70;

#[derive(Default)]
struct Model {
    /// The text of each document, by path.
    held: BTreeMap<String, u64>,
    /// The texts that each file had before.
    earlier: BTreeSet<(String, u64)>,
    on_disk: BTreeMap<String, u64>,
    /// Their orders were erased, so they stay out until a scan restores them.
    deleted_files: BTreeSet<String>,
}

impl Model {
    fn scan(&mut self, restore_deleted: bool) {
        if restore_deleted {
            self.deleted_files.retain(|path| !self.on_disk.contains_key(path));
        }
        let files = self.on_disk.iter().filter(|(path, _)| !self.deleted_files.contains(*path));
        for (path, &text) in files {
            let replaced = self.held.insert(path.clone(), text).filter(|&old| old != text);
            self.earlier.extend(replaced.map(|old| (path.clone(), old)));
        }
    }

    /// Each document's path and text, by path.
    fn documents(&self) -> Vec<(String, u64)> {
        let earlier = self.earlier.iter().map(|(path, text)| (format!("{path} (earlier version)"), *text));
        Vec::from_iter(BTreeSet::from_iter(earlier.chain(self.held.clone())))
    }

    fn holders(&self, text: u64) -> Vec<String> {
        self.documents().into_iter().filter(|held| held.1 == text).map(|held| held.0).collect()
    }
}

fn reports(daemon: &Daemon) -> Vec<api::Report> {
    (0..TEXTS).map(|text| daemon.check(&essay(text))).collect()
}

fn run(seed: u64) {
    let (scratch, mut rng, mut model) = (Scratch::new(), fastrand::Rng::with_seed(seed), Model::default());
    // Keeps the root from ever looking like a lost mount.
    scratch.write("archive/anchor.txt", essay(TEXTS));
    model.on_disk.insert("anchor.txt".into(), TEXTS);
    ingest(&scratch, &["archive"]);
    model.scan(false);
    let (mut daemon, mut erased) = (scratch.serve(&[]), BTreeSet::new());
    // A client asks all the time about a text that is never deleted, while its file keeps changing around it.
    let (channel, done) = (Arc::new(Mutex::new(daemon.corpus())), Arc::new(AtomicBool::new(false)));
    let (current, stop) = (Arc::clone(&channel), Arc::clone(&done));
    let asking = std::thread::spawn(move || {
        let content = Some(api::check_submission_request::Content::Text(essay(TEXTS)));
        while !stop.load(Ordering::Relaxed) {
            let mut client = current.lock().unwrap().clone();
            let answer = wait(
                client.check_submission(api::CheckSubmissionRequest { content: content.clone(), ..Default::default() }),
            );
            assert!(
                answer.map_or(true, |answer| answer.into_inner().report.unwrap().outcome() == api::Outcome::Matches)
            );
        }
    });
    for step in 0..STEPS {
        let (name, text) = (rng.u64(..NAMES), rng.u64(..TEXTS));
        let (key, file) = (format!("key-{name}"), format!("{name}/final.txt"));
        match rng.u8(..16) {
            0..=2 => drop((daemon.add(&key, &essay(text)), model.held.insert(key, text))),
            3 => assert_eq!(delete(&daemon, Target::Key(key.clone())), u32::from(model.held.remove(&key).is_some())),
            4..=6 => {
                // A time of its own, so that two files with one text are never taken for a move.
                let written =
                    fs::File::options().write(true).open(scratch.write(format!("archive/{file}"), essay(text)));
                written
                    .unwrap()
                    .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(step as u64))
                    .unwrap();
                model.on_disk.insert(file, text);
            }
            7 => drop((fs::remove_file(scratch.path(format!("archive/{file}"))), model.on_disk.remove(&file))),
            8 => {
                let held = model.held.remove(&file).is_some();
                let versions = model.earlier.iter().filter(|(path, _)| *path == file).count() as u32;
                assert_eq!(delete(&daemon, Target::OrderId(name.to_string())), u32::from(held) + versions);
                model.deleted_files.extend((held || erased.contains(&name)).then_some(file));
                erased.extend(held.then_some(name));
            }
            9 | 10 => {
                let restore = rng.u8(..3) == 0;
                scratch.write("archive/anchor.txt", format!("{} Step {step}.", essay(TEXTS)));
                ingest(&scratch, if restore { &["archive", "--restore-deleted"] } else { &["archive"] });
                model.scan(restore);
            }
            11 => {
                call(daemon.admin().prune_missing(api::PruneMissingRequest::default()));
                model.scan(false);
                erased.extend((0..NAMES).filter(|name| model.held.contains_key(&format!("{name}/final.txt"))));
                model.held.retain(|path, _| path.starts_with("key") || model.on_disk.contains_key(path));
            }
            12 => _ = call(daemon.admin().start_reindex(api::StartReindexRequest {})),
            13 if rng.bool() => _ = call(daemon.admin().cancel_reindex(api::CancelReindexRequest {})),
            13 | 14 => drop(wait(daemon.admin().roll_back_index(api::RollBackIndexRequest {}))),
            _ => {
                daemon.kill();
                daemon = scratch.serve(&["--set", &format!("index.schema_version={}", rng.u8(3..=4))]);
                *channel.lock().unwrap() = daemon.corpus();
            }
        }
        model.earlier.retain(|(path, _)| model.held.contains_key(path));
        assert_eq!(source_paths(&daemon.check(&essay(text))), model.holders(text), "seed {seed}, step {step}");
    }
    done.store(true, Ordering::Relaxed);
    asking.join().unwrap();
    assert_eq!(
        paths(&listed(&scratch)),
        Vec::from_iter(model.documents().into_iter().map(|held| held.0)),
        "seed {seed}"
    );
    settled(&daemon);
    assert_sound(&daemon);
    let before = reports(&daemon);
    rebuild(&daemon);
    for (text, (before, after)) in (0..).zip(before.into_iter().zip(reports(&daemon))) {
        assert_eq!(source_paths(&before), model.holders(text), "seed {seed}");
        assert_eq!(before.sources, after.sources, "seed {seed}");
    }
}

/// CORPUSD_MODEL_SEEDS asks for a longer run.
#[test]
fn random_operations_agree_with_the_model_and_a_fresh_rebuild() {
    (0..std::env::var("CORPUSD_MODEL_SEEDS").map_or(3, |seeds| seeds.parse().unwrap())).for_each(run);
}
