//! What every call passes before its request is read: the token, the load limits and the deadline.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::middleware::Next;
use axum::response::Response;
use tokio_stream::StreamExt;
use tonic::{Code, Status};

use super::call::Call;
use super::record::Record;
use super::status::REASON_TRAILER;
use crate::check;
use crate::error::{Error, Reason, Result};
use crate::model::Task;
use crate::server::service::{Caller, Door, Lane, Method, Permit, Service, bearer};

/// A client that accepts messages over 4 MiB says so in this header, and gets them uncut.
pub const MAX_RESPONSE_HEADER: &str = "corpusd-max-response-bytes";
/// The smallest limit on answers that a caller can state. It leaves room for a report's totals.
const SMALLEST_RESPONSE: usize = 64 << 10;
/// A sender that is silent this long has stalled, and gives up its place.
const STALL: Duration = Duration::from_secs(60);
/// Our deadline comes just before tonic's own, which answers CANCELLED and gives no reason.
const DEADLINE_LEAD: Duration = Duration::from_millis(3);

pub(super) async fn pass(
    State((service, door)): State<(Arc<Service>, Door)>,
    request: Request,
    next: Next,
) -> Response {
    let Some(method) = request.uri().path().rsplit('/').next().and_then(Method::named) else {
        return Status::unimplemented("this version of corpusd has no such method").into_http();
    };
    let record = Record::begin(&service, method);
    let response = match admit(&service, door, &record, request.headers()) {
        Ok(call) => answer(call, request, next).await,
        Err(refusal) => Err(refusal),
    };
    let response = response.unwrap_or_else(|error| Status::from(error).into_http());
    record.answered(header(response.headers(), REASON_TRAILER).and_then(Reason::from_code));
    response
}

fn admit(service: &Arc<Service>, door: Door, record: &Arc<Record>, headers: &HeaderMap) -> Result<Call> {
    let caller = if door == Door::Operator { Caller::OPERATOR } else { service.identify(bearer(headers))? };
    let lane = if record.method == Method::WatchJob { Lane::Follow } else { Lane::Work };
    let permit = service.admit(&caller, record.method, lane)?;
    let response_bytes = match header(headers, MAX_RESPONSE_HEADER).map(str::parse::<usize>) {
        None => check::MESSAGE_BYTES,
        Some(Ok(bytes)) if bytes >= SMALLEST_RESPONSE => bytes,
        Some(_) => return Err(Error::invalid(format!("{MAX_RESPONSE_HEADER} must be {SMALLEST_RESPONSE} or more"))),
    };
    let timeout = header(headers, "grpc-timeout").and_then(timeout);
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout.saturating_sub(DEADLINE_LEAD)));
    let task = deadline.map_or_else(Task::default, |deadline| Task::default().until(deadline));
    Ok(Call { service: Arc::clone(service), caller, permit, task, response_bytes, record: Arc::clone(record) })
}

async fn answer(call: Call, request: Request, next: Next) -> Result<Response> {
    let (deadline, largest) = (call.task.deadline(), call.service.corpus.config().server.max_message_bytes);
    let mut request = request.map(|body| metered(body, call.permit.clone()));
    request.extensions_mut().insert(call);
    let response = match deadline {
        None => next.run(request).await,
        Some(deadline) => tokio::time::timeout_at(deadline.into(), next.run(request))
            .await
            .map_err(|_| Error::new(Reason::DeadlineExceeded, "the time ran out; allow more, or queue a job"))?,
    };
    // tonic refuses a request that it cannot decode before any handler sees it, and gives no reason.
    let bare = Status::from_header_map(response.headers()).filter(|_| !response.headers().contains_key(REASON_TRAILER));
    match bare {
        Some(status) if status.code() == Code::OutOfRange => Err(Error::new(
            Reason::TooLarge,
            format!("the request is over {largest} bytes; send large files through UploadFile"),
        )),
        Some(status) if status.code() == Code::Internal => {
            Err(Error::invalid(format!("the request cannot be decoded: {}", status.message())))
        }
        _ => Ok(response),
    }
}

/// Charges a request's bytes to its permit as they arrive.
fn metered(body: Body, permit: Permit) -> Body {
    Body::from_stream(body.into_data_stream().timeout(STALL).map(move |piece| {
        let stalled = |_| Error::new(Reason::DeadlineExceeded, "the request stopped arriving; send it again");
        let piece = piece.map_err(stalled)?.map_err(|_| Error::new(Reason::Cancelled, "the request broke off"))?;
        permit.charge(piece.len())?;
        Ok::<_, Status>(piece)
    }))
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Reads a `grpc-timeout` value, such as "250m".
fn timeout(value: &str) -> Option<Duration> {
    let (amount, unit) = value.split_at_checked(value.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(amount.parse().ok()?)
}
