//! One admitted call, and the ways in which a handler runs its blocking work.

use std::sync::Arc;

use prost::Message;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status};

use crate::error::{Class, Error, Reason, Result};
use crate::model::Task;
use crate::server::service::{Caller, Permit, Record, Service};

/// How many messages a stream may run ahead of its reader.
const STREAM_BUFFER: usize = 16;

pub(super) type Reply<T> = Result<Response<T>, Status>;
pub(super) type Stream<T> = ReceiverStream<Result<T, Status>>;

#[derive(Clone)]
pub struct Call {
    pub service: Arc<Service>,
    pub caller: Caller,
    pub permit: Permit,
    pub task: Task,
    /// The largest message that the caller accepts.
    pub response_bytes: usize,
    pub record: Arc<Record>,
}

impl Call {
    pub fn open<Q>(request: Request<Q>) -> Result<(Self, Q)> {
        let (_, mut extensions, message) = request.into_parts();
        let call = extensions.remove().ok_or_else(|| Error::new(Reason::Internal, "the call missed the gate"))?;
        Ok((call, message))
    }

    /// Opens a call whose one message has arrived whole.
    fn receive<Q: Message>(request: Request<Q>) -> Result<(Self, Q)> {
        let (call, message) = Self::open(request)?;
        call.permit.charge_up_to(message.encoded_len())?;
        Ok((call, message))
    }
}

/// Work that needs a core, and so waits for its turn.
pub(super) async fn compute<Q: Message + 'static, A: Send + 'static>(
    request: Request<Q>,
    work: impl FnOnce(&Call, Q) -> Result<A> + Send + 'static,
) -> Reply<A> {
    let (call, message) = Call::receive(request)?;
    let (permit, task) = (call.permit.clone(), call.task.clone());
    Ok(Response::new(
        permit.run(task, move |task| work(&Call { task: task.clone(), ..call }, message)).await.inspect_err(log)?,
    ))
}

/// Work that is short or mostly waits, and so starts at once.
pub(super) async fn at_once<Q: Message + 'static, A: Send + 'static>(
    request: Request<Q>,
    work: impl FnOnce(&Call, Q) -> Result<A> + Send + 'static,
) -> Reply<A> {
    let (call, message) = Call::receive(request)?;
    let (permit, task) = (call.permit.clone(), call.task.clone());
    Ok(Response::new(permit.run_now(task, move |_| work(&call, message)).await.inspect_err(log)?))
}

/// Work that sends messages as it goes. It stops when its reader leaves or the daemon stops.
pub(super) fn stream<Q: Message + 'static, A: Send + 'static>(
    request: Request<Q>,
    work: impl FnOnce(&Call, Q, &(dyn Fn(A) + Sync)) -> Result<()> + Send + 'static,
) -> Reply<Stream<A>> {
    let (call, message) = Call::receive(request)?;
    let (sender, receiver) = mpsc::channel(STREAM_BUFFER);
    tokio::spawn(async move {
        let Call { service, permit, task, record, .. } = call.clone();
        let messages = sender.clone();
        let running = permit.run_now(task, move |task| {
            work(&call, message, &|answer| {
                if task.proceed().is_ok() {
                    let _ = messages.blocking_send(Ok(answer));
                }
            })?;
            // Or a stream that lost its last messages would end as a success.
            task.proceed()
        });
        let outcome = tokio::select! {
            outcome = running => outcome,
            () = sender.closed() => return record.fail(Reason::Cancelled),
            () = service.stopping() => {
                Err(Error::new(Reason::DaemonUnavailable, "the daemon is stopping; call again once it is back"))
            }
        };
        if let Err(error) = outcome.inspect_err(log) {
            record.fail(error.reason);
            let _ = sender.send(Err(error.into())).await;
        }
    });
    Ok(Response::new(ReceiverStream::new(receiver)))
}

/// Only the daemon's own faults: other messages can quote what a caller sent.
fn log(error: &Error) {
    if error.reason.class() == Class::Internal || error.reason == Reason::DiskFull {
        tracing::error!(reason = error.reason.code(), "{error}");
    }
}
