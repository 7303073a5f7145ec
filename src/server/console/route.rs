//! Runs a page as a plain function: it has the request admitted, reads it, and words any error.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use tokio_stream::StreamExt;

use super::links::{address, redirect};
use super::visit::Visit;
use super::{Console, layout};
use crate::error::{Class, Error, Reason, Result};
use crate::model::Task;
use crate::server::service::{Lane, Method, Permit, Record, Service};

/// Room for the longest note, or a long passage to explain.
const FORM_BYTES: usize = 1 << 20;
/// The limit on a form that needs no token. It is small, since anyone may send one.
const OPEN_FORM_BYTES: usize = 16 << 10;
/// A sender that falls silent gives its place up.
const SILENCE: Duration = Duration::from_secs(30);

/// A script sends this to be told where a form leads. It would otherwise fetch that page, only to open it again.
const KEEP_PAGE: &str = "x-keep-page";

type Page = fn(&mut Visit) -> Result<Response>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    Light,
    /// It waits for a core, as a check does.
    Heavy,
    /// Its body may be as large as a gRPC message.
    Upload,
}

pub fn view(method: Method, cost: Cost, page: Page) -> MethodRouter<Arc<Console>> {
    route(MethodFilter::GET, Some(method), cost, page)
}

pub fn action(method: Method, cost: Cost, page: Page) -> MethodRouter<Arc<Console>> {
    route(MethodFilter::POST, Some(method), cost, page)
}

/// A page that needs no token.
pub fn open(page: Page) -> MethodRouter<Arc<Console>> {
    route(MethodFilter::GET.or(MethodFilter::POST), None, Cost::Light, page)
}

fn route(verbs: MethodFilter, method: Option<Method>, cost: Cost, page: Page) -> MethodRouter<Arc<Console>> {
    on(verbs, move |State(console): State<Arc<Console>>, request: Request| async move {
        let visit = Visit::of(Arc::clone(&console), &request);
        let could_sign_in = method.is_some() && visit.caller.is_err() && visit.needs_token();
        if could_sign_in && !visit.posted && !request.headers().contains_key(AUTHORIZATION) {
            let wanted = request.uri().path_and_query().map_or("/", |path| path.as_str());
            return redirect(&address("/sign-in", &[("next", wanted)]));
        }
        let (frame, keeps_page) = (visit.frame(), request.headers().contains_key(KEEP_PAGE));
        // Open tabs poll the light pages, which would fill the log.
        let logged = method.filter(|_| visit.posted || cost != Cost::Light);
        let record = logged.map(|method| Record::begin(&console.service.metrics, method));
        if let (Some(record), Ok(caller)) = (&record, &visit.caller) {
            record.caller.get_or_init(|| caller.name.clone());
        }
        let outcome = serve(&console.service, visit, request, method, cost, page).await;
        record.inspect(|record| record.answered(outcome.as_ref().err().map(|error| error.reason)));
        let outcome = outcome.map(|mut response| {
            if keeps_page && response.status() == StatusCode::SEE_OTHER {
                *response.status_mut() = StatusCode::OK;
            }
            response
        });
        outcome.unwrap_or_else(|error| {
            (status(&error), Html(layout::failure(&frame, &error).into_string())).into_response()
        })
    })
}

async fn serve(
    service: &Service,
    mut visit: Visit,
    request: Request,
    method: Option<Method>,
    cost: Cost,
    page: Page,
) -> Result<Response> {
    let lane = if cost == Cost::Light { Lane::Follow } else { Lane::Work };
    let permit = match method {
        Some(method) => service.admit(&visit.caller.clone()?, method, lane)?,
        None => service.admit_stranger()?,
    };
    if visit.posted {
        let limit = match (method, cost) {
            (None, _) => OPEN_FORM_BYTES,
            (_, Cost::Upload) => visit.upload_limit(),
            _ => FORM_BYTES,
        };
        let (head, body) = request.into_parts();
        let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
        let is_form = header(CONTENT_TYPE).is_some_and(|kind| kind.starts_with("application/x-www-form-urlencoded"));
        if header(CONTENT_LENGTH).and_then(|length| length.parse::<usize>().ok()).is_some_and(|length| length > limit) {
            return Err(too_large(limit));
        }
        let body = read(body, limit, &permit).await?;
        if is_form { visit.add_fields(&body) } else { visit.body = body }
    }
    let work = move |task: &Task| {
        visit.task = task.clone().by(visit.caller.as_ref().map(|caller| caller.actor(None)).unwrap_or_default());
        page(&mut visit)
    };
    match cost {
        Cost::Heavy => permit.run(Task::default(), work).await,
        Cost::Light | Cost::Upload => permit.run_now(Task::default(), work).await,
    }
}

async fn read(body: Body, limit: usize, permit: &Permit) -> Result<Vec<u8>> {
    let broken = || Error::invalid("the upload broke off; send it again");
    let mut chunks = std::pin::pin!(body.into_data_stream().timeout(SILENCE));
    let mut bytes = Vec::new();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| broken())?.map_err(|_| broken())?;
        if bytes.len() + chunk.len() > limit {
            return Err(too_large(limit));
        }
        permit.charge(chunk.len())?;
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

fn too_large(limit: usize) -> Error {
    Error::new(
        Reason::TooLarge,
        format!("this is over the limit of {}; send less at a time", layout::size(limit as u64)),
    )
}

fn status(error: &Error) -> StatusCode {
    match error.reason.class() {
        _ if error.reason == Reason::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Class::Input | Class::Request => StatusCode::BAD_REQUEST,
        Class::NotFound | Class::Unimplemented => StatusCode::NOT_FOUND,
        Class::Precondition => StatusCode::CONFLICT,
        Class::Unauthenticated => StatusCode::UNAUTHORIZED,
        Class::Denied => StatusCode::FORBIDDEN,
        Class::Exhausted | Class::Unavailable | Class::Cancelled | Class::Deadline => StatusCode::SERVICE_UNAVAILABLE,
        Class::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
