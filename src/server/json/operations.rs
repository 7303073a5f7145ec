//! Turns a streaming call into an operation, whose messages wait in the store for a caller who polls for them.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use prost_reflect::MessageDescriptor;
use serde_json::{Value, json};
use tokio::task::block_in_place;
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};
use tonic::{Status, Streaming};

use super::wire;
use crate::archive::store::{Operation, OperationMessage, Store};
use crate::error::{Error, Reason, Result};
use crate::model::{Task, random_id};
use crate::server::grpc::Call;
use crate::server::service::{Credentials, Method, Service};

/// A call that is refused at once, as for a path outside the allowed folders, fails within this as any other call does.
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// How often the work stores its new messages, and looks whether it has been polled or cancelled.
const TICK: Duration = Duration::from_millis(200);
/// With this many messages unread, the work waits for its caller.
const MAX_UNREAD: usize = 1000;
/// How long work waits for its caller.
const PATIENCE: Duration = Duration::from_secs(3600);

/// The work's side of an operation.
struct Running {
    store: Arc<Store>,
    id: String,
    kind: MessageDescriptor,
    /// The messages that the store does not have yet.
    fresh: Vec<OperationMessage>,
    latest: u64,
}

pub async fn start(call: &Call, kind: MessageDescriptor, mut stream: Streaming<Bytes>) -> Result<Response> {
    let (store, id) = (Arc::clone(&call.service.corpus.store), random_id()?);
    let mut running = Running { store: Arc::clone(&store), id: id.clone(), kind, fresh: Vec::new(), latest: 0 };
    if let Some(first) = timeout(FIRST_WAIT, stream.message()).await.unwrap_or(Ok::<_, Status>(None))? {
        running.push(&first)?;
    }
    let state = block_in_place(|| {
        store.begin_operation(&id, &call.caller.name, call.record.method.name())?;
        running.save(None).and_then(|_| show(&store, &id, 0, None))
    })?;
    tokio::spawn(async move {
        // Dropping the stream stops its work.
        let end = running.follow(stream).await;
        while block_in_place(|| running.save(Some(&end))).is_err() {
            sleep(TICK * 5).await;
        }
    });
    Ok((StatusCode::ACCEPTED, [(LOCATION, format!("/operations/{id}"))], state).into_response())
}

impl Running {
    /// A message that only says how far the work has come is outdated by the next, so an ingest needs no polling.
    fn push(&mut self, message: &[u8]) -> Result<()> {
        let message = wire::decode(self.kind.clone(), message)?;
        let fleeting = message.0.fields().all(|(field, _)| field.name() == "progress");
        self.fresh.pop_if(|last| last.fleeting);
        self.latest += 1;
        self.fresh.push(OperationMessage { number: self.latest, fleeting, json: json!(message).to_string() });
        Ok(())
    }

    fn save(&mut self, end: Option<&Result<()>>) -> Result<Option<usize>> {
        self.store.advance_operation(&self.id, &self.fresh, end).inspect(|_| self.fresh.clear())
    }

    async fn follow(&mut self, mut stream: Streaming<Bytes>) -> Result<()> {
        let (mut unread, mut had_room) = (self.latest as usize, Instant::now());
        while had_room.elapsed() < PATIENCE {
            let until = Instant::now() + TICK;
            while unread + self.fresh.len() < MAX_UNREAD && Instant::now() < until {
                had_room = Instant::now();
                let Ok(message) = timeout_at(until, stream.message()).await else { break };
                let Some(message) = message? else { return Ok(()) };
                self.push(&message)?;
            }
            sleep_until(until).await;
            // While the store is out of reach, the messages wait here.
            if let Ok(saved) = block_in_place(|| self.save(None)) {
                unread = saved.ok_or_else(|| Error::new(Reason::Cancelled, "its caller cancelled it"))?;
            }
        }
        Err(Error::new(Reason::Cancelled, "nobody polled it for an hour; start it again"))
    }
}

/// The end must have been read before the messages, or the last of them could be missed.
fn show(store: &Store, id: &str, after: u64, end: Option<Result<()>>) -> Result<Response> {
    let unread = store.operation_messages(id, after)?;
    let next = unread.last().map_or(after, |(number, _)| *number);
    let messages = unread.iter().map(|(_, json)| serde_json::from_str(json)).collect::<Result<Vec<Value>, _>>();
    let messages = messages.map_err(|cause| Error::new(Reason::Internal, cause.to_string()))?;
    let mut state = json!({"id": id, "done": end.is_some(), "messages": messages, "next": next});
    if let Some(Err(error)) = end {
        state["error"] = wire::error_body(error);
    }
    Ok(wire::answer(&state))
}

/// Runs `work` on the operation in the request's path, if it is the sender's own.
async fn with_operation(
    service: Arc<Service>,
    request: Request,
    work: impl FnOnce(&Store, &str, Operation) -> Result<Response> + Send + 'static,
) -> Result<Response> {
    let caller = service.callers.identify(Credentials::of(&request))?;
    let id = request.uri().path().rsplit('/').next().unwrap_or_default().to_owned();
    let store = Arc::clone(&service.corpus.store);
    let find = move |_: &Task| {
        let message = "this caller has no such operation; one is forgotten an hour after its end, and by a single \
                       daemon at its restart";
        let operation = store.operation(&id, &caller.name)?;
        let found = operation.and_then(|operation| Some((Method::named(&operation.method)?, operation)));
        let (method, operation) = found.ok_or_else(|| Error::new(Reason::NotFound, message))?;
        caller.needs(method.scope()).and_then(|()| work(&store, &id, operation))
    };
    service.admit_stranger()?.run_now(Task::default(), find).await
}

/// Gives the messages after the number in `after`, and forgets the others. So a lost answer can be asked for again.
pub async fn poll(State(service): State<Arc<Service>>, request: Request) -> Response {
    let mut query = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    let after = query.find(|(name, _)| name == "after").map_or(Ok(0), |(_, number)| number.parse::<u64>());
    let after = after.map_err(|_| Error::invalid("after must be the next of an earlier answer"));
    let polled = with_operation(service, request, |store, id, operation| show(store, id, after?, operation.end));
    polled.await.unwrap_or_else(wire::failure)
}

pub async fn cancel(State(service): State<Arc<Service>>, request: Request) -> Response {
    let cancel =
        |store: &Store, id: &str, _| store.cancel_operation(id).map(|()| StatusCode::NO_CONTENT.into_response());
    with_operation(service, request, cancel).await.unwrap_or_else(wire::failure)
}
