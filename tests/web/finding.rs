//! Which queries are sent, and what they find.

use std::sync::atomic::{AtomicUsize, Ordering};

use corpusd::api::{self, JobState, Origin, Outcome};

use super::world::{World, answer, engine, site, source_urls};
use crate::support::http::Server;
use crate::support::{Prose, Scratch, call, drain, slice};

fn web(prose: &mut Prose) -> (Vec<String>, Server, World) {
    let pages: Vec<String> = (0..30).map(|_| prose.text(360)).collect();
    let site = site(&pages);
    let world = World::new(engine(&site, &pages));
    (pages, site, world)
}

fn paragraph(page: &str) -> &str {
    page.split("\n\n").nth(1).unwrap()
}

/// How many queries were taken from `text`.
fn queries_from(world: &World, text: &str) -> usize {
    let plain = text.to_lowercase().replace('.', "");
    world.queries().iter().filter(|query| plain.contains(query.as_str())).count()
}

#[test]
fn either_provider_leads_to_a_copied_paragraph_within_the_budget() {
    for provider in ["searxng", "brave"] {
        let mut prose = Prose::new(1);
        let (pages, site, world) = web(&mut prose);
        world.configure(&format!("provider = '{provider}'"));
        let essay = [&prose.text(700), paragraph(&pages[7]), &prose.text(600)].join("\n\n");
        let report = world.check(&essay, &[]);

        assert_eq!((source_urls(&report), report.complete), (vec![format!("{}/7", site.url)], true));
        let document = report.sources[0].document.as_ref().unwrap();
        assert!(document.origin() == Origin::Web && document.fetch_time.is_some());
        let copy = slice(&essay, report.sources[0].passages[0].submission);
        assert_eq!(copy.trim_end_matches('.'), paragraph(&pages[7]).trim_end_matches('.'));
        let (web, words) = (report.web.unwrap(), report.words.unwrap().counted);
        assert_eq!((web.provider.as_str(), web.queries as usize, web.coverage), (provider, world.queries().len(), 1.0));
        assert!((words / 60..=words * 40 / 1500).contains(&web.queries), "{web:?}");
        assert!(world.queries().iter().all(|query| query.split(' ').count() == 8));
        assert_eq!(world.scratch.status().documents, 1);
    }
}

#[test]
fn a_disguised_or_reworded_copy_is_found() {
    let mut prose = Prose::new(2);
    let (pages, site, world) = web(&mut prose);
    let disguised = paragraph(&pages[3]).replace('a', "а").replace("st", "s\u{200b}t");
    let words = paragraph(&pages[4]).split(' ').enumerate();
    let reworded: Vec<_> = words.map(|(n, word)| if n % 5 == 4 { prose.word() } else { word.to_owned() }).collect();
    let report = world.check(&[disguised, prose.text(300), reworded.join(" ")].join("\n\n"), &[]);
    assert_eq!(source_urls(&report), [3, 4].map(|n| format!("{}/{n}", site.url)));
}

#[test]
fn text_that_the_archive_explains_is_not_sent_but_the_orders_own_draft_explains_nothing() {
    let mut prose = Prose::new(3);
    let (_, _site, world) = web(&mut prose);
    let essay = format!("{}\n\n{}", world.archived, prose.text(180));
    assert_eq!(world.check(&essay, &["--order", "2"]).web.unwrap().coverage, 1.0);
    assert!(queries_from(&world, &world.archived) == 0 && !world.queries().is_empty());
    world.check(&essay, &["--order", "1"]);
    assert!(queries_from(&world, &world.archived) > 0);
}

#[test]
fn what_a_fetched_page_explains_is_not_searched_for() {
    let pages = [Prose::new(4).text(3000)];
    let site = site(&pages);
    let report = World::new(engine(&site, &pages)).check(&pages[0], &[]);
    assert_eq!(report.similarity, 1.0);
    assert!(report.web.unwrap().queries <= 8);
    assert_eq!(site.paths(), ["/robots.txt", "/0"]);
}

#[test]
fn a_capped_budget_is_spread_over_the_whole_text_and_the_report_says_how_thinly() {
    let (world, mut prose) = (World::without_results(), Prose::new(5));
    world.configure("max_queries = 10");
    let thirds = [(); 3].map(|()| prose.text(1800));
    let web = world.check(&thirds.join("\n\n"), &[]).web.unwrap();
    assert!(web.queries <= 10 && (0.1..0.2).contains(&web.coverage), "{web:?}");
    assert!(thirds.iter().all(|third| queries_from(&world, third) >= 2));
}

#[test]
fn a_page_limit_is_shared_out_so_that_the_last_query_has_its_best_page_read() {
    let mut prose = Prose::new(9);
    let site = site(&[(); 100].map(|()| prose.text(40)));
    let (address, next) = (site.url.clone(), AtomicUsize::new(0));
    let world = World::new(move |request| {
        answer(request, &[(); 3].map(|()| format!("{address}/{}", next.fetch_add(1, Ordering::SeqCst))))
    });
    world.configure("max_queries = 24\nmax_pages = 30");
    let report = world.check(&prose.text(1500), &[]);
    let web = report.web.unwrap();
    assert_eq!((report.complete, web.queries, web.pages_read), (true, 24, 30), "{web:?}");
}

#[test]
fn a_job_checks_the_web_and_a_plain_check_sends_nothing() {
    let mut prose = Prose::new(6);
    let (pages, site, world) = web(&mut prose);
    let daemon = world.scratch.serve(&[]);
    let essay = [paragraph(&pages[2]), &world.archived].join("\n\n");
    assert!(daemon.check(&essay).web.is_none() && world.queries().is_empty());

    let check = Some(api::CheckSubmissionRequest {
        content: Some(api::check_submission_request::Content::Text(essay.clone())),
        options: Some(api::CheckOptions { web: true, ..Default::default() }),
        ..Default::default()
    });
    let id = call(daemon.jobs().submit_job(api::SubmitJobRequest { check, ..Default::default() })).job.unwrap().id;
    drain(daemon.jobs().watch_job(api::WatchJobRequest { id: id.clone() })).unwrap();
    let done = call(daemon.jobs().get_job(api::GetJobRequest { id }));
    assert_eq!(done.job.unwrap().state(), JobState::Done);
    assert_eq!(source_urls(&done.result.unwrap().report.unwrap()), [String::new(), format!("{}/2", site.url)]);
    assert_eq!(daemon.check(paragraph(&pages[2])).outcome(), Outcome::NoMatches);
    assert!(!daemon.stop().contains(super::world::KEY));
}

#[test]
fn the_web_check_is_off_by_default() {
    let scratch = Scratch::new();
    scratch.write("archive/1/a.txt", Prose::new(7).text(90));
    scratch.write("essay.txt", Prose::new(8).text(90));
    let output = scratch.run(&["check", "--web", "--archive", "archive", "essay.txt"]).exits(2);
    assert!(output.stderr.contains("web.provider"), "{output:?}");
}
