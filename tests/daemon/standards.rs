//! What stock gRPC clients and Prometheus expect.

use std::time::Duration;

use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::requests::{has_metric, refused, text, with_header};
use crate::support::{Prose, Scratch, call, wait};

#[test]
fn a_gzip_request_is_accepted_and_limited_by_its_unpacked_size() {
    let scratch = Scratch::new();
    scratch.config("server.max_message_bytes = 4194304");
    let daemon = scratch.serve(&[]);
    let (mut packing, essay) = (daemon.corpus().send_compressed(Gzip), text(&Prose::new(1).text(100)));
    assert!(call(packing.check_submission(essay.clone())).report.unwrap().complete);
    refused(packing.check_submission(text(&" ".repeat(5 << 20))), Code::InvalidArgument, "TOO_LARGE");
    let unknown = with_header(essay, "grpc-encoding", "snappy");
    refused(daemon.corpus().check_submission(unknown), Code::Unimplemented, "UNIMPLEMENTED");
    let log = daemon.stop();
    let outcomes =
        ["OK", "TOO_LARGE", "UNIMPLEMENTED"].map(|outcome| log.matches(&format!(r#""outcome":"{outcome}""#)).count());
    assert_eq!(outcomes, [1, 1, 1], "{log}");
}

#[test]
fn watching_an_unknown_service_says_so_and_stays_open() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let (mut health, request) = (HealthClient::new(daemon.channel()), HealthCheckRequest { service: "other".into() });
    let mut watch = call(health.watch(request.clone()));
    assert_eq!(wait(watch.message()).unwrap().unwrap().status(), ServingStatus::ServiceUnknown);
    assert!(wait(async { tokio::time::timeout(Duration::from_millis(300), watch.message()).await }).is_err());
    assert_eq!(wait(health.check(request)).unwrap_err().code(), Code::NotFound);
}

#[test]
fn the_series_to_alert_on_start_at_zero() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    for outcome in ["OVERLOADED", "DISK_FULL", "STORAGE", "INTERNAL"] {
        assert!(has_metric(&daemon, &format!(r#"corpusd_calls_total{{method="AddDocument",outcome="{outcome}"}} 0"#)));
    }
}
