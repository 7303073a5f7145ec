//! The reviewers' web console: pages rendered on the server, over the same calls as gRPC.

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
use pages::{archive, check, index, queue, report, reports, sign_in, why};
use route::{Cost, action, open, view};

use crate::check::report::{BASE_STYLE, SCRIPT, STYLE};
use crate::server::service::{Method, Service};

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
        .route("/", view(ListJobs, Light, check::form))
        .route("/checks/text", action(SubmitJob, Upload, check::text))
        .route("/checks/file", action(SubmitJob, Upload, check::file))
        .route("/reports", view(ListJobs, Light, reports::list))
        .route("/reports/{id}", view(GetJob, Heavy, report::show))
        .route("/reports/{id}/file", view(RenderReport, Heavy, report::download))
        .route("/reports/{id}/verdict", action(ReviewJob, Light, report::record_verdict))
        .route("/reports/{id}/dismissed", action(ReviewJob, Light, report::dismiss))
        .route("/reports/{id}/recheck", action(RecheckJob, Light, report::recheck))
        .route("/reports/{id}/cancel", action(CancelJob, Light, queue::cancel))
        .route("/queue", view(ListJobs, Light, queue::show))
        .route("/archive", view(SearchDocuments, Heavy, archive::search))
        .route("/archive/document", view(GetDocument, Heavy, archive::document))
        .route("/archive/duplicates", view(ListDuplicates, Heavy, archive::duplicates))
        .route("/archive/failed", view(ListFailedFiles, Light, archive::failed))
        .route("/why", view(ExplainMatch, Light, why::form).merge(action(ExplainMatch, Heavy, why::explain)))
        .route("/index", view(GetStatus, Light, index::show))
        .route("/index/rebuild", action(StartReindex, Light, index::rebuild))
        .route("/index/cancel", action(CancelReindex, Light, index::cancel))
        .route("/shared/{link}", open(report::shared))
        .route("/sign-in", open(sign_in::page))
        .route("/sign-out", action(GetStatus, Light, sign_in::leave))
        .route("/assets/base.css", asset(CSS, BASE_STYLE))
        .route("/assets/report.css", asset(CSS, STYLE))
        .route("/assets/report.js", asset(JS, SCRIPT))
        .route("/assets/console.css", asset(CSS, include_str!("assets/console.css")))
        .route("/assets/console.js", asset(JS, include_str!("assets/console.js")))
        .route("/assets/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
        .fallback(open(pages::not_found))
        .layer(axum::middleware::from_fn_with_state(Arc::clone(&console), guard::protect))
        .with_state(console)
}

fn asset(content_type: &'static str, content: &'static str) -> MethodRouter<Arc<Console>> {
    get(move || async move { ([(CONTENT_TYPE, content_type)], content) })
}
