//! One request to the console as a page sees it: who sent it, its fields, and ways to answer.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::Method;
use axum::http::header::{CONTENT_TYPE, COOKIE, ORIGIN, SET_COOKIE};
use axum::response::{Html, IntoResponse, Response};
use url::form_urlencoded;

use super::links::redirect;
use super::{Console, layout, sessions};
use crate::api;
use crate::background::figures::FigureKeeper;
use crate::background::jobs::Jobs;
use crate::config::Token;
use crate::corpus::Corpus;
use crate::error::{Error, Result};
use crate::model::Task;
use crate::server::service::{self, Caller, Credentials};
use crate::server::sites;

/// One request, and who sent it.
pub struct Visit {
    console: Arc<Console>,
    pub caller: Result<Caller>,
    /// Browsers share cookies between the ports of a host, so each port has its own name.
    cookie_name: String,
    session: Option<String>,
    secure: bool,
    path: String,
    pub query: String,
    /// The query and any posted form.
    fields: HashMap<String, String>,
    pub posted: bool,
    /// What was posted, unless it was a form.
    pub body: Vec<u8>,
    pub task: Task,
}

impl Visit {
    pub fn of(console: Arc<Console>, request: &Request) -> Self {
        let headers = |name| request.headers().get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        let cookie_name = format!("corpusd{}", sites::split_port(sites::authority(request)).1);
        let session = headers(COOKIE)
            .flat_map(|cookies| cookies.split(';'))
            .find_map(|cookie| cookie.trim().strip_prefix(&cookie_name)?.strip_prefix('='));
        let mut credentials = Credentials::of(request);
        credentials.token = credentials.token.or_else(|| {
            let id = session?;
            tokio::task::block_in_place(|| sessions::token(&console.service.corpus.store, id))
        });
        let caller = console.service.callers.identify(credentials);
        let query = request.uri().query().unwrap_or_default();
        Self {
            caller,
            session: session.map(str::to_owned),
            cookie_name,
            // The origin also tells when a proxy in front has the certificate.
            secure: headers(ORIGIN).any(|origin| origin.starts_with("https://")),
            path: request.uri().path().to_owned(),
            query: query.to_owned(),
            fields: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            posted: request.method() == Method::POST,
            body: Vec::new(),
            task: Task::default(),
            console,
        }
    }

    pub fn add_fields(&mut self, form: &[u8]) {
        self.fields.extend(form_urlencoded::parse(form).into_owned());
    }

    pub fn set_field(&mut self, name: &str, value: String) {
        self.fields.insert(name.to_owned(), value);
    }

    /// The rest of the name of each field whose name starts like this.
    pub fn fields_after<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.fields.keys().filter_map(move |name| name.strip_prefix(prefix))
    }

    pub fn corpus(&self) -> &Corpus {
        &self.console.service.corpus
    }

    pub fn jobs(&self) -> Result<&Arc<Jobs>> {
        self.console.service.jobs()
    }

    pub fn figures(&self) -> Result<&FigureKeeper> {
        self.console.service.figures()
    }

    pub fn status(&self) -> Result<api::GetStatusResponse> {
        self.console.service.status()
    }

    pub fn upload_limit(&self) -> usize {
        self.corpus().config().server.max_message_bytes as usize
    }

    pub fn needs_token(&self) -> bool {
        self.console.service.callers.have_tokens()
    }

    /// Whether the caller's scope allows a method, so that a page offers nothing that would be refused.
    pub fn may(&self, method: service::Method) -> bool {
        self.caller.as_ref().is_ok_and(|caller| caller.scope >= method.scope())
    }

    pub fn explain_match(&self, request: api::ExplainMatchRequest) -> Result<api::ExplainMatchResponse> {
        self.console.service.explain_match(request, &self.task)
    }

    pub fn cancel_job(&self, request: api::CancelJobRequest) -> Result<api::CancelJobResponse> {
        self.console.service.cancel_job(&self.caller.clone()?, request, &self.task)
    }

    /// The page that the signed link in the address stands for.
    pub fn open_link(&self) -> Result<Vec<u8>> {
        self.jobs()?.open_link(&self.job_id(), &self.console.service.callers.link_makers(), &self.task)
    }

    /// A field without the white space around it; empty if it was not sent.
    pub fn field(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", |value| value.trim())
    }

    /// The values of the fields whose names start alike.
    pub fn fields_starting(&self, start: &str) -> Vec<&str> {
        self.fields.iter().filter(|(name, _)| name.starts_with(start)).map(|(_, value)| value.as_str()).collect()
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
            admitted: self.caller.is_ok(),
            sees_history: self.may(service::Method::ListHistory),
            signed_in: self.caller.is_ok() && self.session.is_some() && self.needs_token(),
        }
    }

    pub fn page(&self, title: &str, content: maud::Markup) -> Result<Response> {
        Ok(Html(layout::page(&self.frame(), title, content).into_string()).into_response())
    }

    /// Trades a token for a session, and goes on to `next`.
    pub fn sign_in(&self, token: &str, next: &str) -> Result<Response> {
        let token = Token::new(token).digest();
        self.console.service.callers.identify(Credentials { token: Some(token), peer: None })?;
        let id = sessions::begin(&self.corpus().store, token)?;
        Ok(([(SET_COOKIE, self.cookie(&id, sessions::LIFETIME.as_secs()))], redirect(next)).into_response())
    }

    pub fn sign_out(&self) -> Result<Response> {
        if let Some(id) = &self.session {
            sessions::end(&self.corpus().store, id)?;
        }
        Ok(([(SET_COOKIE, self.cookie("", 0))], redirect("/sign-in")).into_response())
    }

    /// Lax, so that a link from the order system opens its report.
    fn cookie(&self, id: &str, seconds: u64) -> String {
        let secure = if self.secure { "; Secure" } else { "" };
        format!("{}={id}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}", self.cookie_name)
    }
}

/// An answer for the console's scripts.
pub fn json(value: serde_json::Value) -> Response {
    ([(CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}
