//! What every call of the API passes before its request is read: the token, the load limits and the deadline.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName};
use axum::middleware::Next;
use axum::response::Response;
use tokio_stream::StreamExt;
use tonic::Status;

use super::call::Call;
use super::status;
use crate::check;
use crate::error::status::REASON_TRAILER;
use crate::error::{Error, Reason, Result};
use crate::model::Task;
use crate::server::service::{Caller, Credentials, Door, Lane, Method, Permit, Record, Service};

/// A client that accepts messages over 4 MiB says so in this header, and gets them uncut.
pub const MAX_RESPONSE_HEADER: &str = "corpusd-max-response-bytes";
const ENCODINGS_HEADER: HeaderName = HeaderName::from_static("grpc-accept-encoding");
/// The smallest limit on answers that a caller can state. It leaves room for a report's totals.
const SMALLEST_RESPONSE: usize = 64 << 10;
/// A sender that is silent this long has stalled, and gives up its place.
const STALL: Duration = Duration::from_secs(60);
/// Our deadline comes just before tonic's own, which answers CANCELLED and gives no reason.
const DEADLINE_LEAD: Duration = Duration::from_millis(3);

#[derive(Clone)]
pub struct Gate {
    pub service: Arc<Service>,
    pub door: Door,
    /// Words an error as the caller's protocol does.
    pub refuse: fn(Error) -> Response,
}

pub async fn pass(State(gate): State<Gate>, request: Request, next: Next) -> Response {
    let Some(method) = request.uri().path().rsplit('/').next().and_then(Method::named) else {
        return (gate.refuse)(status::no_such_method());
    };
    let record = Record::begin(&gate.service.metrics, method);
    let response = match admit(&gate, &record, &request) {
        Ok(call) => answer(call, request, next).await,
        Err(refusal) => Err(refusal),
    };
    let response = response.unwrap_or_else(gate.refuse);
    record.answered(header(response.headers(), REASON_TRAILER).and_then(Reason::from_code));
    response
}

fn admit(Gate { service, door, .. }: &Gate, record: &Arc<Record>, request: &Request) -> Result<Call> {
    let headers = request.headers();
    let caller = match door {
        Door::Operator => Caller::operator(Door::Operator),
        Door::Network => service.callers.identify(Credentials::of(request))?,
    };
    record.caller.get_or_init(|| caller.name.clone());
    let lane = if record.method == Method::WatchJob { Lane::Follow } else { Lane::Work };
    let permit = service.admit(&caller, record.method, lane)?;
    let response_bytes = match header(headers, MAX_RESPONSE_HEADER).map(str::parse::<usize>) {
        None => check::MESSAGE_BYTES,
        Some(Ok(bytes)) if bytes >= SMALLEST_RESPONSE => bytes,
        Some(_) => return Err(Error::invalid(format!("{MAX_RESPONSE_HEADER} must be {SMALLEST_RESPONSE} or more"))),
    };
    let timeout = header(headers, "grpc-timeout").and_then(timeout);
    let timeout = timeout.or_else(|| header(headers, "connect-timeout-ms")?.parse().ok().map(Duration::from_millis));
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout.saturating_sub(DEADLINE_LEAD)));
    let task = deadline.map_or_else(Task::default, |deadline| Task::default().until(deadline));
    let on_behalf_of = headers.get("corpusd-on-behalf-of").map(|name| String::from_utf8_lossy(name.as_bytes()));
    let task = task.by(caller.actor(on_behalf_of.as_deref()));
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
    let Some(bare) = Status::from_header_map(response.headers()).filter(status::lacks_reason) else {
        return Ok(response);
    };
    let mut explained = Status::from(status::explain(&bare, largest)).into_http();
    // After an unknown encoding, this lists those that will do.
    let encodings = response.headers().get(ENCODINGS_HEADER).map(|list| (ENCODINGS_HEADER, list.clone()));
    explained.headers_mut().extend(encodings);
    Ok(explained)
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
