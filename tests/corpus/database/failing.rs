//! A database that goes back in time, is restored under its nodes, or leaves only a standby.

use rustix::process::{Pid, Signal, kill_process};

use super::*;

fn signal(node: &Daemon, signal: Signal) {
    kill_process(Pid::from_raw(node.pid() as i32).unwrap(), signal).unwrap();
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn after_a_base_backup_is_put_back_no_new_text_is_clean_and_no_erased_one_is_back() {
    let server = Server::new();
    let scratch = using(&server.url());
    let (one, paused) = (scratch.serve(&["--data", "one"]), scratch.serve(&["--data", "paused"]));
    let erased = one.add("erased", &essay(1));
    let mut earlier = server.base_backup(&[]);
    (2..5).for_each(|seed| drop(one.add(&format!("lost-{seed}"), &essay(seed))));
    delete(&one, Target::Key("erased".into()));
    assert_eq!(first_answer(&paused, &essay(4)), ["lost-4"]);

    signal(&paused, Signal::STOP);
    server.stop();
    earlier.port = server.port;
    earlier.start("");
    let request = api::GetDocumentRequest { id: erased.id, ..Default::default() };
    assert_eq!(reason(&wait(one.corpus().get_document(request)).unwrap_err()), "NOT_FOUND");
    // These take the numbers of the lost texts, and pass the paused node's place in the log.
    for seed in 10..16 {
        one.add(&format!("new-{seed}"), &essay(seed));
        assert_eq!(first_answer(&one, &essay(seed)), [format!("new-{seed}")]);
    }
    signal(&paused, Signal::CONT);
    assert_eq!(first_answer(&paused, &essay(10)), ["new-10"]);
    assert_eq!(first_answer(&paused, &essay(1)), [""; 0]);
    assert!(one.status().warnings.concat().contains("corpusd acknowledge"));
    [&one, &paused].into_iter().for_each(assert_sound);
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn tables_that_a_restore_has_not_finished_give_no_answer() {
    let server = Server::new();
    let (scratch, url) = (using(&server.url()), server.url());
    let node = scratch.serve(&[]);
    node.add("kept", &essay(1));
    server.run("pg_dump", &["-Fc", "-f", "dump", &url]);
    let restore = |flags: &[&str]| server.run("pg_restore", &[flags, &["-d", &url, "dump"]].concat());
    let mut database = postgres::Client::connect(&url, postgres::NoTls).unwrap();
    // A node's statement can lose a deadlock to this, or win one.
    until("the tables to go", || database.batch_execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public").is_ok());
    assert_eq!(try_check(&node, &essay(1)), None);
    restore(&["--section=pre-data"]);
    assert_eq!(try_check(&node, &essay(1)), None);
    restore(&["--data-only", "-t", "counters", "-t", "marks", "-t", "store_version", "-t", "generations"]);
    assert_eq!(try_check(&node, &essay(1)), None);
    assert!(scratch.run(&["status", "--data", "another"]).exits(2).stderr.contains("not whole"));
    database
        .batch_execute("DELETE FROM counters; DELETE FROM marks; DELETE FROM store_version; DELETE FROM generations")
        .unwrap();
    restore(&["--section=data"]);
    assert_eq!(try_check(&node, &essay(1)), None);
    restore(&["--section=post-data"]);
    assert_eq!(first_answer(&node, &essay(1)), ["kept"]);
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn a_standby_is_never_read() {
    let primary = Server::new();
    let standby = primary.base_backup(&["--write-recovery-conf"]);
    standby.start("");
    let hosts = format!("127.0.0.1:{},127.0.0.1:{}", standby.port, primary.port);
    let scratch = using(&format!("postgres://corpusd@{hosts}/postgres"));
    let node = scratch.serve(&[]);
    node.add("a", &essay(1));
    primary.stop();
    assert_eq!(try_check(&node, &essay(1)), None);
    primary.start("");
    node.add("b", &essay(2));
    assert_eq!(first_answer(&node, &essay(2)), ["b"]);

    let mut replica = postgres::Client::connect(&standby.url(), postgres::NoTls).unwrap();
    until("the standby to catch up", || replica.query("SELECT FROM documents", &[]).unwrap().len() == 2);
    primary.stop();
    standby.run("pg_ctl", &["promote", "-D", "db", "-t", "180"]);
    assert_eq!(first_answer(&node, &essay(2)), ["b"]);
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
#[cfg(feature = "failpoints")]
fn a_rebuild_goes_on_after_a_restart_of_the_database() {
    let server = Server::new();
    let scratch = using(&server.url());
    scratch.serve(&[]).add("a", &essay(1));
    let mut command = scratch.serve_command(&["--set", "matching.guaranteed_run=13"]);
    command.env("FAILPOINTS", "rebuild-step=1*sleep(10000)");
    let node = Daemon::start(command);
    let generation = node.status().index.unwrap().rebuild.unwrap().generation;
    server.stop();
    until("the rebuild to miss the database", || node.log().contains("the rebuild waits for the database"));
    server.start("");
    assert_eq!(first_answer(&node, &essay(1)), ["a"]);
    assert_eq!(settled(&node).generation, generation);
}
