//! Adding, getting, listing, updating and deleting over gRPC.

use api::Change;
use api::add_document_request::Content;

use super::*;
use crate::support::{reason, wait, zip};

fn text(seed: u64) -> api::AddDocumentRequest {
    api::AddDocumentRequest { content: Some(Content::Text(essay(seed))), ..Default::default() }
}

fn of_order(order: &str) -> Option<api::Metadata> {
    Some(api::Metadata { order_id: order.into(), author_id: format!("author of {order}"), ..Default::default() })
}

#[test]
fn a_key_or_a_request_id_makes_a_retry_harmless() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let add = |request| {
        let response: api::AddDocumentResponse = call(daemon.corpus().add_document(request));
        (response.change(), response.document.unwrap().id)
    };
    for request in [
        api::AddDocumentRequest { key: "k".into(), ..text(1) },
        api::AddDocumentRequest { request_id: "r".into(), ..text(1) },
    ] {
        let (change, id) = add(request.clone());
        assert_eq!(change, Change::Added);
        assert_eq!([add(request.clone()), add(request)], [(Change::Unchanged, id.clone()), (Change::Unchanged, id)]);
    }
    assert_eq!((daemon.status().documents, daemon.status().texts), (2, 1));
    assert_eq!(daemon.check(&essay(1)).sources.len(), 2);

    let first = add(api::AddDocumentRequest { key: "k".into(), ..text(1) }).1;
    assert_eq!(add(api::AddDocumentRequest { key: "k".into(), ..text(2) }), (Change::Updated, first));
    assert_eq!(
        (daemon.check(&essay(1)).sources.len(), source_paths(&daemon.check(&essay(2)))),
        (1, vec!["k".to_owned()])
    );
    assert_sound(&daemon);
}

#[test]
fn a_document_survives_a_kill_with_its_text() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let added = daemon.add("k", &essay(1));
    daemon.kill();
    let daemon = scratch.serve(&[]);
    let got = call(daemon.corpus().get_document(api::GetDocumentRequest {
        key: "k".into(),
        include_text: true,
        ..Default::default()
    }));
    let extraction = got.extraction.unwrap();
    assert_eq!((got.document, extraction.text, extraction.sentences.len()), (Some(added), essay(1), 15));
    assert_eq!(source_paths(&daemon.check(&essay(1))), ["k"]);
}

#[test]
fn the_members_of_an_archive_are_keyed_and_deleted_through_its_key() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    daemon.add("bundle/own", &essay(9));
    let content = zip(&[("a.txt", essay(1).as_bytes()), ("empty.txt", b""), ("x/b.txt", essay(2).as_bytes())]);
    let file = api::File { name: "b.zip".into(), content, ..Default::default() };
    let request =
        api::AddDocumentRequest { content: Some(Content::File(file)), key: "bundle".into(), ..Default::default() };
    let members = call(daemon.corpus().add_document(request)).members;
    let outcomes: Vec<_> = members.iter().map(|m| (m.change(), m.document.as_ref().map(|d| d.key.as_str()))).collect();
    assert_eq!(
        outcomes,
        [(Change::Added, Some("bundle/a.txt")), (Change::Failed, None), (Change::Added, Some("bundle/x/b.txt"))]
    );
    assert_eq!(source_paths(&daemon.check(&essay(2))), ["b.zip/x/b.txt"]);
    assert_eq!((delete(&daemon, Target::Key("bundle".into())), daemon.status().documents), (2, 1));
}

#[test]
fn pages_and_filters_list_each_document_once() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    for seed in 0..7 {
        let metadata = of_order(["even", "odd"][seed as usize % 2]);
        call(daemon.corpus().add_document(api::AddDocumentRequest { key: seed.to_string(), metadata, ..text(seed) }));
    }
    let keys = |filter: api::DocumentFilter| {
        let mut request = api::ListDocumentsRequest { filter: Some(filter), page_size: 2, ..Default::default() };
        let mut keys = String::new();
        loop {
            let page = call(daemon.corpus().list_documents(request.clone()));
            keys.extend(page.documents.into_iter().map(|document| document.key));
            if page.next_page_token.is_empty() {
                return keys;
            }
            request.page_token = page.next_page_token;
        }
    };
    assert_eq!(keys(Default::default()), "0123456");
    assert_eq!(
        keys(api::DocumentFilter { order_ids: vec!["even".into(), "'; --".into()], ..Default::default() }),
        "0246"
    );
    assert_eq!(keys(api::DocumentFilter { author_ids: vec!["author of odd".into()], ..Default::default() }), "135");
    assert_eq!(keys(api::DocumentFilter { path_prefix: "3".into(), ..Default::default() }), "3");
    assert_eq!(delete(&daemon, Target::AuthorId("author of odd".into())), 3);
    assert_eq!(delete(&daemon, Target::OrderId("odd".into())), 0);
    assert_eq!(keys(Default::default()), "0246");
}

#[test]
fn an_update_changes_the_named_fields_and_outlasts_an_ingest() {
    let scratch = Scratch::new();
    scratch.write("archive/1/a.txt", essay(1));
    ingest(&scratch, &["archive", "--author", "w1", "--label", "old"]);
    let daemon = scratch.serve(&[]);
    let update = |metadata, mask: &[&str]| {
        let update_mask = Some(prost_types::FieldMask { paths: mask.iter().map(|&path| path.into()).collect() });
        wait(daemon.corpus().update_document(api::UpdateDocumentRequest {
            id: listed(&scratch).remove(0).id,
            metadata,
            update_mask,
        }))
    };
    update(of_order("9"), &["order_id", "labels"]).unwrap();
    assert_eq!(reason(&update(of_order("8"), &["order"]).unwrap_err()), "INVALID_ARGUMENT");
    ingest(&scratch, &["archive", "--order", "5", "--label", "new"]);
    let held = metadata(&listed(&scratch)[0]).clone();
    assert_eq!((held.order_id.as_str(), held.author_id.as_str(), held.labels.len()), ("9", "w1", 0));
}

#[test]
fn wrong_requests_are_refused_and_store_nothing() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let with = |metadata| api::AddDocumentRequest { metadata: Some(metadata), ..text(1) };
    let upload = api::File { upload_id: "../store.sqlite".into(), ..Default::default() };
    let milliseconds = Some(prost_types::Timestamp { seconds: 1_710_979_200_000, nanos: 0 });
    for (request, expected) in [
        (Default::default(), "INVALID_ARGUMENT"),
        (api::AddDocumentRequest { content: Some(Content::Text(" ".into())), ..Default::default() }, "EMPTY"),
        (api::AddDocumentRequest { content: Some(Content::File(upload)), ..Default::default() }, "NOT_FOUND"),
        (api::AddDocumentRequest { key: "k".repeat(10_000), ..text(1) }, "INVALID_ARGUMENT"),
        (with(api::Metadata { role: 99, ..Default::default() }), "INVALID_ARGUMENT"),
        (with(api::Metadata { date: milliseconds, ..Default::default() }), "INVALID_ARGUMENT"),
    ] {
        assert_eq!(reason(&wait(daemon.corpus().add_document(request)).unwrap_err()), expected);
    }
    daemon.add("without an order", &essay(1));
    let everything = api::DeleteDocumentsRequest { target: Some(Target::OrderId(String::new())), ..Default::default() };
    assert_eq!(reason(&wait(daemon.corpus().delete_documents(everything)).unwrap_err()), "INVALID_ARGUMENT");
    let page = api::ListDocumentsRequest { page_token: "?".into(), ..Default::default() };
    assert_eq!(reason(&wait(daemon.corpus().list_documents(page)).unwrap_err()), "INVALID_ARGUMENT");
    assert_eq!(daemon.status().documents, 1);
}

#[test]
fn the_members_that_a_check_stored_are_deleted_through_the_key_too() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    daemon.add("bundle/own", &essay(9));
    let content = zip(&[("a.txt", essay(1).as_bytes()), ("x/b.txt", essay(2).as_bytes())]);
    let file = api::File { name: "b.zip".into(), content, ..Default::default() };
    let added = call(daemon.corpus().check_submission(api::CheckSubmissionRequest {
        content: Some(api::check_submission_request::Content::File(file)),
        add: Some(api::AddAfterCheck { key: "bundle".into(), ..Default::default() }),
        ..Default::default()
    }))
    .added;
    let names: Vec<_> = added.iter().map(|document| (document.key.as_str(), document.path.as_str())).collect();
    assert_eq!(names, [("bundle/a.txt", "b.zip/a.txt"), ("bundle/x/b.txt", "b.zip/x/b.txt")]);
    assert_eq!((delete(&daemon, Target::Key("bundle".into())), daemon.status().documents), (2, 1));
}

#[test]
fn json_cannot_steer_a_terminal_and_reads_back_the_same() {
    let (scratch, key) = (Scratch::new(), "a\u{9b}2J\u{202e}\u{7f}é");
    scratch.serve(&[]).add(key, &essay(1));
    assert!(scratch.ok(&["list", "--json"]).stdout.contains(r"a\u009b2J\u202e\u007fé"));
    assert_eq!(listed(&scratch)[0].key, key);
}
