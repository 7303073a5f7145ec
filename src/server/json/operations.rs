//! Keeps the messages of a streaming call for a caller who polls for them. They live in memory, as a stream does.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use prost_reflect::MessageDescriptor;
use serde_json::json;
use tokio::sync::Notify;
use tonic::{Status, Streaming};

use super::wire::{self, Printed};
use crate::error::{Error, Reason, Result};
use crate::model::random_id;
use crate::server::grpc::Call;
use crate::server::service::{Credentials, Method, Service};

/// A call that is refused at once, as for a path outside the allowed folders, fails within this as any other call does.
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// With this many messages unread, the work waits for its caller.
const MAX_UNREAD: usize = 1000;
/// How long work waits for its caller, and how long its end is kept.
const PATIENCE: Duration = Duration::from_secs(3600);
/// With this many ended operations kept, a new one takes the oldest one's place. Running ones count as calls.
const MAX_ENDED: usize = 256;

pub struct Operations {
    service: Arc<Service>,
    all: Mutex<HashMap<String, Arc<Operation>>>,
}

struct Operation {
    id: String,
    caller: String,
    method: Method,
    progress: Mutex<Progress>,
    polled: Notify,
    cancelled: Notify,
}

#[derive(Default)]
struct Progress {
    /// Each message with its number, from 1.
    unread: VecDeque<(u64, Printed)>,
    latest: u64,
    end: Option<(Instant, Result<()>)>,
}

impl Operations {
    pub fn new(service: &Arc<Service>) -> Arc<Self> {
        Arc::new(Self { service: Arc::clone(service), all: Mutex::default() })
    }

    pub async fn start(&self, call: &Call, kind: MessageDescriptor, mut stream: Streaming<Bytes>) -> Result<Response> {
        let (progress, polled, cancelled) = Default::default();
        let (id, caller, method) = (random_id()?, call.caller.name.clone(), call.record.method);
        let operation = Arc::new(Operation { id: id.clone(), caller, method, progress, polled, cancelled });
        if let Some(first) =
            tokio::time::timeout(FIRST_WAIT, stream.message()).await.unwrap_or(Ok::<_, Status>(None))?
        {
            operation.progress.lock().push(Printed::decode(kind.clone(), &first)?);
        }
        self.forget_old();
        self.all.lock().insert(id.clone(), Arc::clone(&operation));
        let answer = (StatusCode::ACCEPTED, [(LOCATION, format!("/operations/{id}"))], operation.show());
        tokio::spawn(async move {
            // Dropping the stream stops its work.
            let outcome = tokio::select! {
                outcome = operation.follow(kind, stream) => outcome,
                () = operation.cancelled.notified() => Err(Error::new(Reason::Cancelled, "its caller cancelled it")),
            };
            operation.progress.lock().end = Some((Instant::now(), outcome));
        });
        Ok(answer.into_response())
    }

    fn forget_old(&self) {
        let mut all = self.all.lock();
        let mut ended: Vec<_> =
            all.values().filter_map(|one| Some((one.progress.lock().end.as_ref()?.0, one.id.clone()))).collect();
        ended.sort_unstable();
        for (newer, (end, id)) in ended.iter().rev().enumerate() {
            if newer >= MAX_ENDED || end.elapsed() > PATIENCE {
                all.remove(id);
            }
        }
    }

    /// The operation in the request's path, if it is the sender's own.
    fn find(&self, request: &Request) -> Result<Arc<Operation>> {
        let caller = self.service.callers.identify(Credentials::of(request))?;
        self.forget_old();
        let id = request.uri().path().rsplit('/').next().unwrap_or_default();
        let found = self.all.lock().get(id).filter(|operation| operation.caller == caller.name).cloned();
        let message = "this caller has no such operation; one is forgotten an hour after its end, and at a restart";
        let operation = found.ok_or_else(|| Error::new(Reason::NotFound, message))?;
        caller.needs(operation.method.scope()).map(|()| operation)
    }
}

impl Operation {
    async fn follow(&self, kind: MessageDescriptor, mut stream: Streaming<Bytes>) -> Result<()> {
        while let Some(message) = stream.message().await? {
            self.progress.lock().push(Printed::decode(kind.clone(), &message)?);
            while self.progress.lock().unread.len() >= MAX_UNREAD {
                let abandoned = |_| Error::new(Reason::Cancelled, "nobody polled it for an hour; start it again");
                tokio::time::timeout(PATIENCE, self.polled.notified()).await.map_err(abandoned)?;
            }
        }
        Ok(())
    }

    fn show(&self) -> Response {
        let Progress { unread, latest, end } = &*self.progress.lock();
        let messages: Vec<_> = unread.iter().map(|(_, message)| message).collect();
        let mut state = json!({"id": self.id, "done": end.is_some(), "messages": messages, "next": latest});
        if let Some((_, Err(error))) = end {
            state["error"] = wire::error_body(error.clone());
        }
        wire::answer(&state)
    }
}

impl Progress {
    /// A message that only says how far the work has come is outdated by the next, so an ingest needs no polling.
    fn push(&mut self, message: Printed) {
        self.unread.pop_back_if(|(_, last)| last.0.fields().all(|(field, _)| field.name() == "progress"));
        self.latest += 1;
        self.unread.push_back((self.latest, message));
    }
}

/// Gives the messages after the number in `after`, and forgets the others. So a lost answer can be asked for again.
pub async fn poll(State(operations): State<Arc<Operations>>, request: Request) -> Response {
    let poll = || {
        let operation = operations.find(&request)?;
        let mut query = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let after = query.find(|(name, _)| name == "after").map_or(Ok(0), |(_, number)| number.parse::<u64>());
        let after = after.map_err(|_| Error::invalid("after must be the next of an earlier answer"))?;
        operation.progress.lock().unread.retain(|(number, _)| *number > after);
        operation.polled.notify_one();
        Ok(operation.show())
    };
    poll().unwrap_or_else(wire::failure)
}

pub async fn cancel(State(operations): State<Arc<Operations>>, request: Request) -> Response {
    let cancel = |operation: Arc<Operation>| {
        operation.cancelled.notify_one();
        StatusCode::NO_CONTENT.into_response()
    };
    operations.find(&request).map_or_else(wire::failure, cancel)
}
