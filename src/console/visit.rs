//! Runs a page as a plain function: it authorises and admits the request, reads it, and words any error.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, COOKIE, SET_COOKIE};
use axum::http::{Method, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use tokio_stream::StreamExt;
use url::form_urlencoded;

use super::{Console, guard, layout, sessions};
use crate::corpus::Corpus;
use crate::error::{Class, Error, Reason, Result};
use crate::jobs::Jobs;
use crate::model::Task;
use crate::service::{Permit, Scope, bearer};

/// Room for the longest note, or the ids of every passage of a huge report.
const FORM_BYTES: usize = 1 << 20;
/// Anyone may send a sign-in form.
const OPEN_FORM_BYTES: usize = 16 << 10;
/// A sender that falls silent gives its place up.
const SILENCE: std::time::Duration = std::time::Duration::from_secs(30);

type Page = fn(&mut Visit) -> Result<Response>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    Light,
    /// It waits for a core, as a check does.
    Heavy,
    /// Its body may be as large as a gRPC message.
    Upload,
}

pub fn view(needs: Scope, cost: Cost, page: Page) -> MethodRouter<Arc<Console>> {
    route(MethodFilter::GET, Some(needs), cost, page)
}

pub fn action(needs: Scope, cost: Cost, page: Page) -> MethodRouter<Arc<Console>> {
    route(MethodFilter::POST, Some(needs), cost, page)
}

/// A page that needs no token.
pub fn open(page: Page) -> MethodRouter<Arc<Console>> {
    route(MethodFilter::GET.or(MethodFilter::POST), None, Cost::Light, page)
}

fn route(methods: MethodFilter, needs: Option<Scope>, cost: Cost, page: Page) -> MethodRouter<Arc<Console>> {
    on(methods, move |State(console): State<Arc<Console>>, request: Request| async move {
        let visit = Visit::of(console, &request);
        if needs.is_some() && visit.scope.is_err() && !visit.posted && !request.headers().contains_key(AUTHORIZATION) {
            let wanted = request.uri().path_and_query().map_or("/", |path| path.as_str());
            return redirect(&address("/sign-in", &[("next", wanted)]));
        }
        let frame = visit.frame();
        serve(visit, request, needs, cost, page).await.unwrap_or_else(|error| {
            (status(&error), Html(layout::failure(&frame, &error).into_string())).into_response()
        })
    })
}

async fn serve(mut visit: Visit, request: Request, needs: Option<Scope>, cost: Cost, page: Page) -> Result<Response> {
    let service = Arc::clone(&visit.console.service);
    if let Some(needs) = needs {
        visit.scope.clone()?.permits(needs)?;
    }
    // Open tabs poll, and strangers may knock; neither may crowd out checks.
    let permit = if cost == Cost::Light { service.admit_follower()? } else { service.admit()? };
    if visit.posted {
        let limit = match (needs, cost) {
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
        visit.body = read(body, limit, &permit).await?;
        if is_form {
            visit.fields.extend(form_urlencoded::parse(&std::mem::take(&mut visit.body)).into_owned());
        }
    }
    let work = move |task: &Task| {
        visit.task = task.clone();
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
        Class::NotFound => StatusCode::NOT_FOUND,
        Class::Precondition => StatusCode::CONFLICT,
        Class::Unauthenticated => StatusCode::UNAUTHORIZED,
        Class::Denied => StatusCode::FORBIDDEN,
        Class::Exhausted | Class::Unavailable | Class::Cancelled | Class::Deadline => StatusCode::SERVICE_UNAVAILABLE,
        Class::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// One request, and who sent it.
pub struct Visit {
    console: Arc<Console>,
    scope: Result<Scope>,
    /// Browsers share cookies between the ports of a host, so each port has its own name.
    cookie_name: String,
    session: Option<String>,
    secure: bool,
    path: String,
    /// The query and any posted form.
    fields: HashMap<String, String>,
    pub posted: bool,
    /// What was posted, unless it was a form.
    pub body: Vec<u8>,
    pub task: Task,
}

impl Visit {
    fn of(console: Arc<Console>, request: &Request) -> Self {
        let headers = |name| request.headers().get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        let cookie_name = format!("corpusd{}", guard::split_port(guard::authority(request)).1);
        let session = headers(COOKIE)
            .flat_map(|cookies| cookies.split(';'))
            .find_map(|cookie| cookie.trim().strip_prefix(&cookie_name)?.strip_prefix('='));
        let scope = match (headers(AUTHORIZATION).find_map(bearer), session.and_then(|id| console.sessions.scope(id))) {
            (None, Some(scope)) => Ok(scope),
            (token, _) => console.service.scope_of(token),
        };
        let query = request.uri().query().unwrap_or_default();
        Self {
            scope,
            session: session.map(str::to_owned),
            cookie_name,
            // The origin also tells when a proxy in front has the certificate.
            secure: headers(axum::http::header::ORIGIN).any(|origin| origin.starts_with("https://")),
            path: request.uri().path().to_owned(),
            fields: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            posted: request.method() == Method::POST,
            body: Vec::new(),
            task: Task::default(),
            console,
        }
    }

    pub fn corpus(&self) -> &Corpus {
        &self.console.service.corpus
    }

    pub fn jobs(&self) -> Result<&Arc<Jobs>> {
        self.console.service.jobs()
    }

    pub fn status(&self) -> Result<crate::api::GetStatusResponse> {
        self.console.service.status()
    }

    pub fn upload_limit(&self) -> usize {
        self.corpus().config().server.max_message_bytes as usize
    }

    pub fn is_admin(&self) -> bool {
        self.scope == Ok(Scope::Admin)
    }

    /// A field without the white space around it; empty if it was not sent.
    pub fn field(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", |value| value.trim())
    }

    /// A field that holds a number; 0 if it was not sent.
    pub fn number(&self, name: &str) -> Result<u32> {
        match self.field(name) {
            "" => Ok(0),
            text => text.parse().map_err(|_| Error::invalid(format!("{name} must be a number; check the address"))),
        }
    }

    /// The job's id in "/reports/ID/...".
    pub fn job_id(&self) -> String {
        self.path.split('/').nth(2).unwrap_or_default().to_owned()
    }

    pub fn frame(&self) -> layout::Frame {
        layout::Frame {
            path: self.path.clone(),
            admitted: self.scope.is_ok(),
            signed_in: self.scope.is_ok() && self.session.is_some() && self.console.service.needs_token(),
        }
    }

    pub fn page(&self, title: &str, content: maud::Markup) -> Result<Response> {
        Ok(Html(layout::page(&self.frame(), title, content).into_string()).into_response())
    }

    /// Trades a token for a session, and goes on to `next`.
    pub fn sign_in(&self, token: &str, next: &str) -> Result<Response> {
        let id = self.console.sessions.begin(self.console.service.scope_of(Some(token))?)?;
        Ok(([(SET_COOKIE, self.cookie(&id, sessions::LIFETIME.as_secs()))], redirect(next)).into_response())
    }

    pub fn sign_out(&self) -> Response {
        if let Some(id) = &self.session {
            self.console.sessions.end(id);
        }
        ([(SET_COOKIE, self.cookie("", 0))], redirect("/sign-in")).into_response()
    }

    /// Lax, so that a link from the order system opens its report.
    fn cookie(&self, id: &str, seconds: u64) -> String {
        let secure = if self.secure { "; Secure" } else { "" };
        format!("{}={id}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}", self.cookie_name)
    }
}

/// A path with those of the fields that are not empty.
pub fn address(path: &str, fields: &[(&str, &str)]) -> String {
    let fields = fields.iter().filter(|(_, value)| !value.is_empty());
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish() {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

/// Goes to a page of the console, and never to another site.
pub fn redirect(to: &str) -> Response {
    let plain = to.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    Redirect::to(if plain && to.starts_with('/') && !to.starts_with("//") { to } else { "/" }).into_response()
}
