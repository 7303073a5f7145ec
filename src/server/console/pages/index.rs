//! The state of the index, the folders and the schedules, and the button that rebuilds the index.

use axum::response::Response;
use maud::{Markup, html};

use crate::api;
use crate::check::report::visible;
use crate::error::Result;
use crate::model::numerals::number;
use crate::server::console::layout;
use crate::server::console::links::redirect;
use crate::server::console::visit::Visit;

pub fn show(visit: &mut Visit) -> Result<Response> {
    let status = visit.status()?;
    let index = status.index.clone().unwrap_or_default();
    let figures = [
        ("documents", "Documents", number(status.documents)),
        ("texts", "Distinct texts", number(status.texts)),
        ("generation", "Generation", number(index.generation)),
        ("schema", "Schema version", number(index.schema_version)),
        ("size", "On disk", layout::size(status.disk_bytes)),
    ];
    let content = html! {
        (layout::heading("Index", "The index is how corpusd finds matches quickly. It is made from the archive, and can be made again."))
        div #live data-live {
            @for warning in &status.warnings { p.notice.warn { (layout::sentence(warning)) } }
            dl.card.figures { @for (id, label, value) in &figures { div { dt { (label) } dd id=(id) { (value) } } } }
            (rebuilding(&index, visit.is_admin()))
            div.section { h2 { "Schedules" } }
            (schedules(&status.schedules))
            div.section { h2 { "Folders" } }
            (roots(&status.roots))
            p.hint.version { "corpusd " (status.version) }
        }
    };
    visit.page("Index", content)
}

fn rebuilding(index: &api::IndexStatus, admin: bool) -> Markup {
    let serving = if index.ready { "Checks go on meanwhile." } else { "Checks must wait until it is done." };
    html! {
        section.card.rebuild {
            div {
                @if let Some(rebuild) = &index.rebuild {
                    h2 { "Building generation " (rebuild.generation) }
                    progress max=(rebuild.total.max(1)) value=(rebuild.done) aria-label="Texts indexed" {}
                    p.hint {
                        (number(rebuild.done)) " of " (number(rebuild.total)) " texts, since " (layout::moment(rebuild.start_time.as_ref()))
                        ". " (layout::sentence(&rebuild.reason)) " " (serving)
                    }
                } @else {
                    h2 { @if index.ready { "Ready for checks" } @else { "Not ready for checks" } }
                    p.hint { "New documents are indexed as they arrive, so a rebuild is rarely needed." @if index.ready { " Checks go on during one." } }
                }
                @if let Some(error) = &index.rebuild_error {
                    p.notice.bad { strong { "The last rebuild failed." } " " (layout::sentence(&error.message)) }
                }
            }
            @if !admin {
                p.hint { "Rebuilding needs an admin token." }
            } @else if index.rebuild.is_some() {
                form method="post" action="/index/cancel" { button #stop { "Stop the rebuild" } }
            } @else {
                form method="post" action="/index/rebuild" { button #rebuild .primary { "Rebuild the index" } }
            }
        }
    }
}

fn schedules(schedules: &[api::ScheduleStatus]) -> Markup {
    if schedules.is_empty() {
        return html! { p.hint { "Nothing is scheduled." } };
    }
    html! {
        div.card.table.rows { table {
            thead { tr { th { "Task" } th { "Schedule" } th { "Last run" } th { "Next run" } } }
            tbody {
                @for schedule in schedules {
                    tr {
                        td.lead {
                            strong {
                                @match schedule.task.as_str() {
                                    "rescan" => "Look for changed files",
                                    "reindex" => "Rebuild the index",
                                    "backup" => "Back up",
                                    other => (other),
                                }
                            }
                            @if let Some(error) = &schedule.last_error { p { span.tag.bad { "Failed" } " " (layout::sentence(&error.message)) } }
                        }
                        td { code { (schedule.cron) } " " span.hint { (schedule.time_zone) } }
                        td data-label="Last" { (layout::moment(schedule.last_run_time.as_ref())) }
                        td data-label="Next" { (layout::moment(schedule.next_run_time.as_ref())) }
                    }
                }
            }
        } }
    }
}

fn roots(roots: &[api::RootStatus]) -> Markup {
    if roots.is_empty() {
        return html! { p.hint { "No folder has been added." } };
    }
    html! {
        div.card.table.rows { table {
            thead { tr { th { "Folder" } th { "Documents" } th { "State" } th { "Last scanned" } } }
            tbody {
                @for root in roots {
                    tr {
                        td.lead.name { strong { (visible(&root.path)) } }
                        td data-label="Documents" { (number(root.documents)) }
                        td {
                            @if root.unavailable { span.tag.bad { "Gone or empty" } }
                            @else if root.watched { span.tag.good { "Watched" } }
                            @else { span.tag { "Not watched" } }
                        }
                        td data-label="Scanned" { (layout::moment(root.scan_time.as_ref())) }
                    }
                }
            }
        } }
    }
}

pub fn rebuild(visit: &mut Visit) -> Result<Response> {
    visit.corpus().start_reindex(api::StartReindexRequest {}, &visit.task)?;
    Ok(redirect("/index"))
}

pub fn cancel(visit: &mut Visit) -> Result<Response> {
    visit.corpus().cancel_reindex(api::CancelReindexRequest {}, &visit.task)?;
    Ok(redirect("/index"))
}
