//! The gRPC API as an order system uses it.

use std::process::Command;

use corpusd::api;
use corpusd::api::check_submission_request::Content;
use tonic::Code;

use super::requests::{file, refused, text};
use crate::support::{Output, Prose, Scratch, call, docx, drain, slice, zip};

#[test]
fn documents_survive_a_restart_and_match_with_exact_sentence_spans() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(1));
    let copied = [prose.sentence(), prose.sentence()];
    let source = format!("Ünïcode 🎓 first. {}\n\n{} {} {}", prose.text(200), copied[0], copied[1], prose.text(200));
    let daemon = scratch.serve(&[]);
    let stored = daemon.add("order-1", &source);
    daemon.add("order-2", &prose.text(300));
    daemon.stop();

    let daemon = scratch.serve(&[]);
    let submission = format!("Café ﬁnds 🙂🙂. {} {} {} {}", prose.text(100), copied[0], copied[1], prose.text(100));
    let report = daemon.check(&submission);
    assert_eq!(report.outcome(), api::Outcome::Matches);
    let [found] = &report.sources[..] else { panic!("{:?}", report.sources) };
    assert_eq!(found.document.as_ref().unwrap().id, stored.id);
    let pairs: Vec<_> = found.passages.iter().flat_map(|passage| &passage.sentences).collect();
    assert_eq!(pairs.iter().map(|pair| slice(&submission, pair.submission)).collect::<Vec<_>>(), copied);
    assert_eq!(pairs.iter().map(|pair| slice(&source, pair.source)).collect::<Vec<_>>(), copied);
    assert!(pairs.iter().all(|pair| pair.kind() == api::MatchKind::Verbatim));
    assert_eq!(daemon.status().documents, 2, "a check stores nothing");
}

#[test]
fn bad_input_gets_a_reason_and_harms_nothing() {
    let (scratch, essay) = (Scratch::new(), Prose::new(2).text(200));
    let daemon = scratch.serve(&[]);
    daemon.add("kept", &essay);
    let whole = docx(&essay);
    let binary: Vec<u8> = (0..4000u32).map(|i| (i * i % 251) as u8).collect();
    let cases = [
        (text(""), "EMPTY"),
        (file("empty.txt", b""), "EMPTY"),
        (text("Too short."), "TOO_SHORT"),
        (file("blob.bin", &binary), "UNSUPPORTED_FORMAT"),
        (file("half.docx", &whole[..whole.len() / 2]), "CORRUPT_FILE"),
        (file(&"é".repeat(50_000), b""), "EMPTY"),
        (api::CheckSubmissionRequest::default(), "INVALID_ARGUMENT"),
    ];
    for (request, why) in cases {
        assert!(!refused(daemon.corpus().check_submission(request), Code::InvalidArgument, why).is_empty());
    }
    let unknown = api::GetDocumentRequest { id: "nothing".into(), ..Default::default() };
    refused(daemon.corpus().get_document(unknown), Code::NotFound, "NOT_FOUND");
    assert_eq!(daemon.check(&essay).similarity, 1.0);
    assert!(call(daemon.admin().verify(api::VerifyRequest {})).ok);
}

#[test]
fn an_uploaded_file_and_a_zip_are_checked() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(3));
    let (daemon, essay) = (scratch.serve(&[]), prose.text(200));
    daemon.add("source", &essay);
    let archive = zip(&[("copy.docx", &docx(&essay)), ("own.txt", prose.text(200).as_bytes())]);
    let pieces: Vec<_> = archive.chunks(1000).map(|chunk| api::UploadFileRequest { chunk: chunk.to_vec() }).collect();
    let upload_id = call(daemon.corpus().upload_file(tokio_stream::iter(pieces))).upload_id;
    let content = Some(Content::File(api::File { name: "batch.zip".into(), upload_id, ..Default::default() }));
    let response =
        call(daemon.corpus().check_submission(api::CheckSubmissionRequest { content, ..Default::default() }));
    let outcomes: Vec<_> = response.members.iter().map(|member| (member.name.as_str(), member.outcome())).collect();
    assert_eq!(
        outcomes,
        [("batch.zip/copy.docx", api::Outcome::Matches), ("batch.zip/own.txt", api::Outcome::NoMatches)]
    );
}

#[test]
fn a_job_is_followed_and_its_report_rendered() {
    let (scratch, essay) = (Scratch::new(), Prose::new(4).text(3000));
    let daemon = scratch.serve(&[]);
    daemon.add("source", &essay);
    let submit = api::SubmitJobRequest { check: Some(text(&essay)), ..Default::default() };
    let id = call(daemon.jobs().submit_job(submit)).job.unwrap().id;
    let updates = drain(daemon.jobs().watch_job(api::WatchJobRequest { id: id.clone() })).unwrap();
    assert_eq!(updates.last().unwrap().job.as_ref().unwrap().state(), api::JobState::Done);
    let chunks = drain(daemon.jobs().render_report(api::RenderReportRequest { id, ..Default::default() })).unwrap();
    let page = String::from_utf8(chunks.into_iter().flat_map(|piece| piece.chunk).collect()).unwrap();
    assert!(page.contains("100%") && page.trim_end().ends_with("</html>"));
}

#[needs(grpcurl)]
#[test]
fn grpcurl_calls_it_through_reflection() {
    let (scratch, essay) = (Scratch::new(), Prose::new(5).paragraph(4));
    let daemon = scratch.serve(&[]);
    daemon.add("source", &essay);
    let grpcurl = |data: &str, method: &str| {
        Output::of(Command::new("grpcurl").args(["-plaintext", "-d", data, &daemon.address, method]))
    };
    let check = "corpusd.v1.CorpusService/CheckSubmission";
    assert!(grpcurl(&format!(r#"{{"text": "{essay}"}}"#), check).exits(0).stdout.contains("OUTCOME_MATCHES"));
    assert!(grpcurl("{}", "grpc.health.v1.Health/Check").exits(0).stdout.contains("\"SERVING\""));
    let failed = grpcurl(r#"{"text": ""}"#, check).stderr;
    assert!(failed.contains(r#""reason": "EMPTY""#) && failed.contains(r#""domain": "corpusd""#), "{failed}");
}
