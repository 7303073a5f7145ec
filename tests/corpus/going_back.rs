//! Erased text stays erased, whatever is restored, put back or sent again.

use std::fs;

use super::*;
use crate::support::{reason, wait};

fn three_orders() -> Scratch {
    let scratch = Scratch::on_sqlite();
    (1..=3).for_each(|order| drop(scratch.write(format!("archive/{order}/final.txt"), essay(order))));
    ingest(&scratch, &["archive"]);
    scratch
}

fn held(scratch: &Scratch, data: &str) -> Vec<String> {
    let documents: Vec<api::Document> = scratch.ok(&["list", "--json", "--data", data]).lines();
    documents.into_iter().map(|document| document.path).collect()
}

#[test]
fn a_second_restore_repeats_what_was_erased_after_the_first_and_the_original_keeps_it() {
    let scratch = three_orders();
    scratch.ok(&["backup", "backup.sqlite"]);
    scratch.ok(&["restore", "backup.sqlite", "--data", "first"]);
    scratch.ok(&["delete", "--order", "2", "--data", "first"]);
    scratch.ok(&["restore", "backup.sqlite", "--data", "second"]);
    assert_eq!(held(&scratch, "second"), ["1/final.txt", "3/final.txt"]);
    assert_eq!(held(&scratch, "corpusd-data").len(), 3);
}

#[test]
fn an_older_store_that_is_put_back_repeats_the_erasures_with_or_without_an_index() {
    let scratch = three_orders();
    let (store, older) = (scratch.data().join("store.sqlite"), scratch.path("older.sqlite"));
    fs::copy(&store, &older).unwrap();
    scratch.ok(&["delete", "--order", "2"]);
    for _ in 0..2 {
        fs::copy(&older, &store).unwrap();
        assert_eq!(held(&scratch, "corpusd-data"), ["1/final.txt", "3/final.txt"]);
        fs::remove_dir_all(scratch.data().join("index")).unwrap();
    }
}

#[test]
fn an_erasure_in_a_copy_of_the_folder_takes_nothing_from_the_original() {
    let scratch = three_orders();
    scratch.ok(&["backup"]);
    fs::create_dir(scratch.path("copy")).unwrap();
    fs::copy(scratch.data().join("store.sqlite"), scratch.path("copy/store.sqlite")).unwrap();
    scratch.ok(&["delete", "--order", "2", "--data", "copy"]);
    assert_eq!(held(&scratch, "corpusd-data").len(), 3);
}

#[test]
fn a_late_retry_does_not_store_an_erased_text_again() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let add = |key: &str, request_id: &str| {
        let content = Some(api::add_document_request::Content::Text(essay(1)));
        let request =
            api::AddDocumentRequest { content, key: key.into(), request_id: request_id.into(), ..Default::default() };
        wait(daemon.corpus().add_document(request)).map(|added| added.into_inner().document.unwrap().id)
    };
    for key in ["", "final.docx"] {
        let id = add(key, "first").unwrap();
        assert_eq!(add(key, "first").unwrap(), id);
        delete(&daemon, Target::Id(id));
        assert_eq!(reason(&add(key, "first").unwrap_err()), "DELETED");
        assert_eq!(daemon.status().documents, 0);
        delete(&daemon, Target::Id(add(key, "on purpose").unwrap()));
    }
}
