//! The state of the index, the folders and the schedules, and the button that rebuilds the index.

use axum::response::Response;
use maud::{Markup, html};

use crate::api;
use crate::check::report::{visible, wording};
use crate::error::Result;
use crate::model::numerals::number;
use crate::model::time;
use crate::server::console::layout;
use crate::server::console::links::{address, redirect};
use crate::server::console::visit::Visit;
use crate::server::service::Method;

pub fn show(visit: &mut Visit) -> Result<Response> {
    let status = visit.status()?;
    let index = status.index.clone().unwrap_or_default();
    let admin = visit.may(Method::StartReindex);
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
            @for warning in &status.warnings { p.notice.warn { @if !admin { strong { "For your operator: " } } (layout::sentence(warning)) } }
            dl.card.figures { @for (id, label, value) in &figures { div { dt { (label) } dd id=(id) { (value) } } } }
            (ending(&index, visit.number("rebuild")?))
            (rebuilding(&index, admin))
            div.section { h2 { "Schedules" } }
            (schedules(&status.schedules))
            div.section { h2 { "Libraries" } }
            (libraries(&status.libraries))
            div.section { h2 { "Folders" } }
            (roots(&status.roots))
            p.hint.version { "corpusd " (status.version) }
        }
    };
    visit.page("Index", content)
}

/// How the rebuild of generation `followed` ended, once it has.
fn ending(index: &api::IndexStatus, followed: u32) -> Markup {
    html! {
        @if followed > 0 && index.rebuild.is_none() {
            @if index.generation >= followed {
                p #ending .notice.good role="status" { strong { "The rebuild is done." } " Checks now use generation " (index.generation) "." }
            } @else if index.rebuild_error.is_none() {
                p #ending .notice role="status" { strong { "The rebuild was stopped." } " The index is as it was." }
            }
        }
    }
}

fn following(generation: u32) -> Response {
    redirect(&address("/index", &[("rebuild", &generation.to_string())]))
}

fn rebuilding(index: &api::IndexStatus, admin: bool) -> Markup {
    let serving = if index.ready { "Checks go on meanwhile." } else { "Checks must wait until it is done." };
    html! {
        section.card.rebuild {
            div {
                @if let Some(rebuild) = &index.rebuild {
                    h2 { @if rebuild.total > 0 && rebuild.done >= rebuild.total { "Finishing" } @else { "Building" } " generation " (rebuild.generation) }
                    progress max=(rebuild.total.max(1)) value=(rebuild.done) aria-label="Texts indexed" {}
                    p.hint {
                        (number(rebuild.done)) " of " (number(rebuild.total)) " texts, since " (layout::moment(rebuild.start_time.as_ref()))
                        ". " (wording::sentence(&rebuild.reason)) " " (serving)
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

fn libraries(libraries: &[api::Library]) -> Markup {
    if libraries.is_empty() {
        return html! { p.hint { "There is no library, so text from Wikipedia is found only by a check of the web." } };
    }
    html! {
        div #libraries .card.table.rows { table {
            thead { tr { th { "Library" } th { "Date" } th { "Texts" } th { "On disk" } th { "State" } } }
            tbody {
                @for library in libraries {
                    tr {
                        td.lead.name { strong { (visible(&library.title)) } }
                        td { (library.date.as_ref().map(time::day).unwrap_or_default()) }
                        td data-label="Texts" { (number(library.texts)) }
                        td { (layout::size(library.disk_bytes)) }
                        td {
                            @match library.state() {
                                api::LibraryState::Ready => span.tag.good { "Ready" },
                                api::LibraryState::Missing => span.tag.bad { "Missing" },
                                api::LibraryState::Verifying => span.tag.warn { "Verifying" },
                                api::LibraryState::Outdated => span.tag.warn { "Being rebuilt" },
                                _ => span.tag.bad { "Damaged" },
                            }
                        }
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
    Ok(following(visit.corpus().start_reindex(api::StartReindexRequest {}, &visit.task)?.generation))
}

pub fn cancel(visit: &mut Visit) -> Result<Response> {
    let index = visit.status()?.index.unwrap_or_default();
    visit.corpus().cancel_reindex(api::CancelReindexRequest {}, &visit.task)?;
    Ok(following(index.rebuild.map_or(index.generation, |rebuild| rebuild.generation)))
}
