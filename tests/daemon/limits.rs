//! Large messages, overload and deadlines.

use std::collections::BTreeSet;

use corpusd::api;
use tonic::Code;

use super::requests::{OpenUpload, file, has_metric, refused, serving, text, with_header};
use crate::jobs::client::Gate;
use crate::support::{Prose, Scratch, call, docx, reason, until, wait};

fn is_cut(report: &api::Report) -> bool {
    report.flags.iter().any(|flag| flag.kind() == api::FlagKind::ReportCut)
}

fn sentence_pairs(report: &api::Report) -> usize {
    report.sources.iter().flat_map(|source| &source.passages).map(|passage| passage.sentences.len()).sum()
}

/// A DOCX whose size comes from a picture, as in real ones.
fn heavy_docx(text: &str, bytes: usize) -> Vec<u8> {
    let mut picture = vec![0; bytes];
    fastrand::Rng::with_seed(1).fill(&mut picture);
    let mut writer = zip::ZipWriter::new_append(std::io::Cursor::new(docx(text))).unwrap();
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    writer.start_file("word/media/image1.png", stored).unwrap();
    std::io::Write::write_all(&mut writer, &picture).unwrap();
    writer.finish().unwrap().into_inner()
}

#[test]
fn a_five_megabyte_docx_works_with_a_stock_client() {
    let (scratch, essay) = (Scratch::new(), Prose::new(1).text(300));
    let daemon = scratch.serve(&[]);
    daemon.add("source", &essay);
    let response = call(daemon.corpus().check_submission(file("big.docx", &heavy_docx(&essay, 5 << 20))));
    assert_eq!(response.report.unwrap().similarity, 1.0);
}

#[test]
fn a_request_over_the_limit_is_told_to_upload_which_the_command_line_does() {
    let (scratch, essay) = (Scratch::new(), Prose::new(2).text(300));
    scratch.config("server.max_message_bytes = 4194304");
    let (daemon, big) = (scratch.serve(&[]), heavy_docx(&essay, 5 << 20));
    daemon.add("source", &essay);
    let message = refused(daemon.corpus().check_submission(file("big.docx", &big)), Code::InvalidArgument, "TOO_LARGE");
    assert!(message.contains("UploadFile"), "{message}");
    scratch.write("big.docx", big);
    assert_eq!(scratch.check(&["big.docx", "--remote", &daemon.url]).similarity, 1.0);
    assert_eq!(scratch.check(&["big.docx"]).similarity, 1.0);
}

#[test]
fn fifty_thousand_matches_are_cut_for_a_stock_client_and_whole_for_the_command_line() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(3));
    let essay = prose.text(45_000);
    for order in 0..20 {
        scratch.write(format!("archive/{order}/final.txt"), &essay);
    }
    scratch.write("essay.txt", &essay);
    scratch.ok(&["ingest", "archive"]);
    let daemon = scratch.serve(&[]);

    let cut = daemon.check(&essay);
    assert!(is_cut(&cut) && cut.similarity == 1.0 && !cut.sources.is_empty());
    let whole = scratch.check(&["essay.txt", "--remote", &daemon.url]);
    assert!(!is_cut(&whole));
    assert_eq!(sentence_pairs(&whole), 50_000);
}

#[test]
fn batches_jobs_and_pages_fit_the_callers_limit() {
    const LIMIT: usize = 65_536;
    fn small<T>(message: T) -> tonic::Request<T> {
        with_header(message, "corpusd-max-response-bytes", &LIMIT.to_string())
    }
    let (scratch, mut prose) = (Scratch::new(), Prose::new(4));
    let (long, short, copy) = (prose.text(9000), prose.text(90), prose.text(90));
    scratch.write("archive/1/long.txt", &long);
    scratch.write("archive/2/short.txt", &short);
    for order in 0..400 {
        scratch.write(format!("archive/copies/{order}-{}.txt", "x".repeat(200)), &copy);
    }
    scratch.ok(&["ingest", "archive"]);
    let daemon = scratch.serve(&[]);
    let mut corpus = daemon.corpus().max_decoding_message_size(LIMIT);

    let batch = api::CheckBatchRequest { submissions: vec![text(&long), text(&short)] };
    let results = call(corpus.check_batch(small(batch))).results;
    assert_eq!(results.iter().map(|result| is_cut(result.report.as_ref().unwrap())).collect::<Vec<_>>(), [true, false]);

    let mut jobs = daemon.jobs().max_decoding_message_size(LIMIT);
    let id =
        call(jobs.submit_job(api::SubmitJobRequest { check: Some(text(&long)), ..Default::default() })).job.unwrap().id;
    let result =
        crate::support::poll("the job", || call(jobs.get_job(small(api::GetJobRequest { id: id.clone() }))).result);
    assert!(is_cut(&result.report.unwrap()));

    let (mut ids, mut request) = (BTreeSet::new(), api::ListDocumentsRequest { page_size: 1000, ..Default::default() });
    loop {
        let page = call(corpus.list_documents(small(request.clone())));
        assert!(page.documents.into_iter().all(|document| ids.insert(document.id)));
        request.page_token = page.next_page_token;
        if request.page_token.is_empty() {
            break;
        }
    }
    assert_eq!(ids.len(), 402);

    let cluster = call(corpus.list_duplicates(small(api::ListDuplicatesRequest::default()))).clusters.remove(0);
    assert!(cluster.omitted_documents > 0);
    assert_eq!(cluster.documents.len() + cluster.omitted_documents as usize, 400);
}

#[test]
fn sixteen_clients_at_once_are_all_served() {
    let (scratch, essay) = (Scratch::new(), Prose::new(5).text(500));
    let daemon = scratch.serve(&[]);
    daemon.add("source", &essay);
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| (0..5).for_each(|_| assert_eq!(daemon.check(&essay).similarity, 1.0)));
        }
    });
}

#[test]
fn a_full_daemon_refuses_callers_but_not_its_operator() {
    let (scratch, essay) = (Scratch::new(), Prose::new(6).text(100));
    scratch.config("server.max_calls = 2");
    let daemon = scratch.serve(&[]);
    let uploads = [OpenUpload::begin(&daemon), OpenUpload::begin(&daemon)];
    until("both places to be taken", || has_metric(&daemon, "corpusd_active_calls 2"));

    refused(daemon.corpus().check_submission(text(&essay)), Code::ResourceExhausted, "OVERLOADED");
    assert!(serving(&daemon));
    assert_eq!(scratch.status().documents, 0);

    assert!(uploads.into_iter().all(|upload| upload.finish().is_ok()));
    until("the places to be free", || has_metric(&daemon, "corpusd_active_calls 0"));
    assert_eq!(daemon.check(&essay).outcome(), api::Outcome::NoMatches);
}

#[test]
fn requests_that_would_hold_too_much_memory_are_refused_and_their_bytes_returned() {
    let (scratch, essay) = (Scratch::new(), Prose::new(7).text(100));
    let gate = Gate::closed();
    scratch.config(&(gate.settings() + "[server]\nmax_message_bytes = 4194304\nmax_buffered_bytes = 5000000"));
    let (daemon, big) = (scratch.serve(&[]), heavy_docx(&essay, 3 << 20));
    std::thread::scope(|scope| {
        // A web check holds its request for as long as the provider keeps it waiting.
        scope.spawn(|| call(daemon.corpus().check_submission(gate.request(file("big.docx", &big)).check.unwrap())));
        gate.reached(1);
        refused(daemon.corpus().check_submission(file("big.docx", &big)), Code::ResourceExhausted, "OVERLOADED");
        gate.open();
    });
    for _ in 0..3 {
        until("the daemon to be idle", || has_metric(&daemon, "corpusd_active_calls 0"));
        call(daemon.corpus().check_submission(file("big.docx", &big)));
    }
}

#[test]
fn a_deadline_stops_the_work() {
    let (scratch, essay) = (Scratch::new(), Prose::new(8).text(400_000));
    let daemon = scratch.serve(&[]);
    let request = api::CheckSubmissionRequest { add: Some(api::AddAfterCheck::default()), ..text(&essay) };
    // tonic's client keeps the same deadline itself, and calls it CANCELLED when it is the first to notice.
    let status = wait(daemon.corpus().check_submission(with_header(request, "grpc-timeout", "20m"))).unwrap_err();
    assert!(matches!(status.code(), Code::DeadlineExceeded | Code::Cancelled), "{status:?}");
    until("the work to end", || has_metric(&daemon, "corpusd_active_calls 0"));
    assert_eq!(daemon.status().documents, 0, "the check went on to store its submission");
}

#[test]
fn a_deadline_ends_a_stream() {
    let scratch = Scratch::new();
    scratch.config("jobs.workers = 0");
    let daemon = scratch.serve(&[]);
    let submit = api::SubmitJobRequest { check: Some(text(&Prose::new(9).text(100))), ..Default::default() };
    let id = call(daemon.jobs().submit_job(submit)).job.unwrap().id;
    // The client would keep a grpc-timeout itself, and race the daemon. This header only the daemon reads.
    let watch = with_header(api::WatchJobRequest { id }, "connect-timeout-ms", "300");
    let status = crate::support::drain(daemon.jobs().watch_job(watch)).unwrap_err();
    assert_eq!((status.code(), reason(&status).as_str()), (Code::DeadlineExceeded, "DEADLINE_EXCEEDED"));
}

#[test]
fn a_text_over_the_callers_limit_is_refused_with_the_way_to_get_it() {
    let (scratch, essay) = (Scratch::new(), Prose::new(10).text(15_000));
    let daemon = scratch.serve(&[]);
    let request =
        api::GetDocumentRequest { id: daemon.add("long", &essay).id, include_text: true, ..Default::default() };
    let within = |bytes| with_header(request.clone(), "corpusd-max-response-bytes", bytes);
    let message = refused(daemon.corpus().get_document(within("65536")), Code::InvalidArgument, "TOO_LARGE");
    assert!(message.contains("corpusd-max-response-bytes"), "{message}");
    assert_eq!(call(daemon.corpus().get_document(within("1000000"))).extraction.unwrap().text, essay);
}

#[test]
fn the_metrics_answer_a_crowd_of_followers_and_count_a_stream_by_its_end() {
    let scratch = Scratch::new();
    scratch.config("jobs.workers = 0");
    let daemon = scratch.serve(&[]);
    let counted = |outcome: &str, calls: usize| {
        has_metric(&daemon, &format!(r#"corpusd_calls_total{{method="WatchJob",outcome="{outcome}"}} {calls}"#))
    };
    let watch = |id: &str| wait(daemon.jobs().watch_job(api::WatchJobRequest { id: id.to_owned() }));
    let submit = api::SubmitJobRequest { check: Some(text(&Prose::new(11).text(100))), ..Default::default() };
    let id = call(daemon.jobs().submit_job(submit)).job.unwrap().id;

    let followers: Vec<_> = (0..256).map(|_| watch(&id).unwrap()).collect();
    assert_eq!(reason(&watch(&id).unwrap_err()), "OVERLOADED");
    assert!(counted("OVERLOADED", 1));
    drop(followers);
    until("the followers to count as gone", || counted("CANCELLED", 256));

    let _unknown = watch("none");
    until("the failure to count", || counted("NOT_FOUND", 1));
    call(daemon.jobs().cancel_job(api::CancelJobRequest { id: id.clone() }));
    crate::support::drain(daemon.jobs().watch_job(api::WatchJobRequest { id })).unwrap();
    until("the success to count", || counted("OK", 1));
}
