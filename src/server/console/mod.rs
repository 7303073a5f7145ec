//! The reviewers' web console: pages rendered on the server, over the same calls as gRPC.

mod days;
mod guard;
mod layout;
mod links;
mod pages;
mod route;
mod sessions;
mod visit;

use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{MethodRouter, get};
use pages::archive::{compare, document, duplicates, failed, ignored, order, reuse, search, ties, writers};
use pages::{accepting, check, history, index, naming, queue, report, reports, sign_in, week, why};
use route::{Cost, action, open, view};

use crate::check::report::{BASE_STYLE, SCRIPT, STYLE};
use crate::server::service::{Method, Service};

const CONSOLE_SCRIPT: &str = concat!(
    include_str!("assets/forms.js"),
    include_str!("assets/intake.js"),
    include_str!("assets/reviewing.js"),
    include_str!("assets/finding.js"),
    include_str!("assets/routine.js"),
    include_str!("assets/console.js")
);

struct Console {
    service: Arc<Service>,
}

/// Each route names the method that it stands for, and so needs that method's scope.
pub fn router(service: Arc<Service>) -> Router {
    use Cost::{Heavy, Light, Upload};
    use Method::*;
    const CSS: &str = "text/css; charset=utf-8";
    const JS: &str = "text/javascript; charset=utf-8";
    let console = Arc::new(Console { service });
    Router::new()
        .route("/", view(SubmitJob, Light, check::form))
        .route("/checks/text", action(SubmitJob, Upload, check::text))
        .route("/checks/file", action(SubmitJob, Upload, check::file))
        .route("/revisable", view(ListJobs, Light, check::revisable))
        .route("/suggestions", view(ListDocuments, Light, naming::suggest))
        .route("/reports", view(ListJobs, Light, reports::list))
        .route("/batch", view(GetJob, Light, reports::batch))
        .route("/reports/{id}/next", view(ListJobs, Light, report::next))
        .route("/reports/{id}/store", action(StoreSubmission, Heavy, report::store))
        .route("/reports/{id}", view(GetJob, Heavy, report::show))
        .route("/reports/{id}/file", view(RenderReport, Heavy, report::files::download))
        .route("/reports/{id}/verdict", action(ReviewJob, Light, report::review::record_verdict))
        .route("/reports/{id}/dismissed", action(ReviewJob, Light, report::review::dismiss))
        .route("/reports/{id}/note", action(ReviewJob, Light, report::review::note))
        .route("/reports/{id}/recheck", action(RecheckJob, Light, report::recheck))
        .route("/reports/{id}/cancel", action(CancelJob, Light, queue::cancel))
        .route("/reports/{id}/link", action(LinkOrder, Light, report::teaching::link_order))
        .route("/reports/{id}/ignore", action(IgnoreText, Heavy, report::teaching::ignore))
        .route("/accept", action(ReviewJob, Heavy, accepting::accept))
        .route("/week", view(GetActivity, Heavy, week::show))
        .route("/week/file", view(GetActivity, Heavy, week::file))
        .route("/queue", view(ListJobs, Light, queue::show))
        .route("/archive", view(SearchDocuments, Heavy, search::show))
        .route("/archive/document", view(GetDocument, Heavy, document::show))
        .route("/archive/order", view(ListDocuments, Heavy, order::show))
        .route("/archive/order", action(UpdateDocument, Light, order::set_roles))
        .route("/archive/writer", view(ListWriters, Heavy, writers::show))
        .route("/archive/writers", view(ListWriters, Heavy, writers::ranking))
        .route("/archive/writers", action(UpdateWriters, Light, writers::update))
        .route("/archive/check", action(SubmitJob, Light, reuse::check))
        .route("/archive/parent", action(LinkOrder, Light, ties::set_parent))
        .route("/archive/ignored", view(ListIgnoredTexts, Heavy, ignored::show))
        .route("/archive/ignored", action(IgnoreText, Heavy, ignored::add))
        .route("/archive/ignored/undo", action(UnignoreText, Light, ignored::undo))
        .route("/archive/duplicates", view(ListDuplicates, Heavy, duplicates::show))
        .route("/archive/compare", view(GetDocument, Heavy, compare::show))
        .route("/archive/failed", view(ListFailedFiles, Light, failed::show))
        .route("/archive/failed", action(RetryFailedFiles, Heavy, failed::retry))
        .route("/history", view(ListHistory, Light, history::show))
        .route("/why", view(ExplainMatch, Light, why::form).merge(action(ExplainMatch, Heavy, why::explain)))
        .route("/index", view(GetStatus, Light, index::show))
        .route("/index/rebuild", action(StartReindex, Light, index::rebuild))
        .route("/index/cancel", action(CancelReindex, Light, index::cancel))
        .route("/shared/{link}", open(report::files::shared))
        .route("/sign-in", open(sign_in::page))
        .route("/sign-out", action(GetStatus, Light, sign_in::leave))
        .route("/assets/base.css", asset(CSS, BASE_STYLE))
        .route("/assets/report.css", asset(CSS, STYLE))
        .route("/assets/report.js", asset(JS, SCRIPT))
        .route("/assets/console.css", asset(CSS, include_str!("assets/console.css")))
        .route("/assets/console.js", asset(JS, CONSOLE_SCRIPT))
        .route("/assets/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
        .fallback(open(pages::not_found))
        .layer(axum::middleware::from_fn_with_state(Arc::clone(&console), guard::protect))
        .with_state(console)
}

fn asset(content_type: &'static str, content: &'static str) -> MethodRouter<Arc<Console>> {
    get(move || async move { ([(CONTENT_TYPE, content_type)], content) })
}
