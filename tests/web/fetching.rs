//! Fetching pages: politeness, limits, formats, the address rule and the cache.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use corpusd::api::{self, Role};

use super::world::{World, html, site, source_urls, unread};
use crate::support::http::{Response, Server};
use crate::support::{Output, Prose, docx};

fn citing(text: &str, site: &Server, paths: &[&str]) -> String {
    paths.iter().fold(text.to_owned(), |text, path| format!("{text}\n\nSee {}{path}.", site.url))
}

fn redirect(to: &str) -> Response {
    Response::status(302).with("Location", to)
}

fn gzip(bytes: &[u8]) -> Response {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    Response::ok("text/plain", encoder.finish().unwrap()).with("Content-Encoding", "gzip")
}

/// One page, with a line for each sentence, and perhaps a second whose content is lost.
fn pdf(text: &str, damaged: bool) -> Vec<u8> {
    let lines: String = text.split_inclusive(". ").map(|line| format!("({line}) Tj T* ")).collect();
    let content = format!("BT /F 8 Tf 10 TL 20 700 Td {lines}ET");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids{}>>", if damaged { "[3 0 R 6 0 R]/Count 2" } else { "[3 0 R]/Count 1" }),
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 842 792]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>".to_owned(),
        format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".to_owned(),
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 842 792]/Contents 7 0 R>>".to_owned(),
        "<</Length 4/Filter/ASCIIHexDecode>>\nstream\nlost\nendstream".to_owned(),
    ];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "xref\n0 8\n0000000000 65535 f \n".to_owned());
    for (n, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", n + 1);
    }
    format!("{file}{table}trailer\n<</Size 8/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len()).into_bytes()
}

#[test]
fn cited_pages_are_read_in_any_format_and_encoding() {
    let mut prose = Prose::new(1);
    let texts = [(); 5].map(|()| prose.paragraph(3));
    let essay = texts.join("\n\n") + " Café société déjà vu.";
    let site = Server::start(move |request| match request.path.as_str() {
        "/a.pdf" => Response::ok("application/pdf", pdf(&texts[0], false)),
        "/b" => Response::ok("application/octet-stream", docx(&texts[1])),
        "/c" => gzip(texts[2].as_bytes()),
        "/moved" => redirect("d"),
        "/d" => html(&texts[3]),
        "/e" => {
            let page = format!("<p>{} Café société déjà vu.", texts[4]);
            Response::ok("text/html; charset=utf-8", encoding_rs::WINDOWS_1252.encode(&page).0)
        }
        _ => Response::status(404),
    });
    let report = World::without_results().check(&citing(&essay, &site, &["/a.pdf", "/b", "/c", "/moved", "/e"]), &[]);
    assert_eq!(source_urls(&report), ["a.pdf", "b", "c", "d", "e"].map(|path| format!("{}/{path}", site.url)));
    let mut pairs = report.sources.iter().flat_map(|source| &source.passages).flat_map(|passage| &passage.sentences);
    assert!(pairs.any(|pair| pair.source_text.contains("société déjà")));
}

#[test]
fn pages_that_stall_never_end_or_loop_are_listed_and_the_rest_are_read() {
    let copied = Prose::new(2).paragraph(4);
    let page = copied.clone();
    let site = Server::start(move |request| match request.path.as_str() {
        "/good" => html(&page),
        "/stalled" => Response::Stalled,
        "/endless" => Response::Endless,
        "/swollen" => gzip(&vec![b'a'; 3_000_000]),
        "/loop" => redirect("/loop"),
        "/elsewhere" => redirect("data:text/plain,x"),
        "/blank" => html(""),
        _ => Response::status(404),
    });
    let world = World::without_results();
    world.configure("timeout_seconds = 5\nmax_page_bytes = 100000");
    let paths = ["/stalled", "/endless", "/swollen", "/loop", "/elsewhere", "/gone", "/blank", "/good"];
    let report = world.check(&citing(&copied, &site, &paths), &[]);
    assert_eq!((source_urls(&report), report.complete), (vec![format!("{}/good", site.url)], true));
    let causes = ["time allowed", "max_page_bytes", "max_page_bytes", "more than 5", "not a web address", "404", ""];
    for (path, cause) in paths.iter().zip(causes) {
        assert!(unread(&report, path).message.contains(cause), "{:?}", unread(&report, path));
    }
    assert_eq!(site.paths().iter().filter(|path| *path == "/loop").count(), 6);
}

#[test]
fn every_file_says_that_pages_could_not_be_read() {
    let (site, world) = (site(&[]), World::without_results());
    let essay = citing(&Prose::new(10).text(90), &site, &["/gone"]);
    world.check(&essay, &["--html", "r.html", "--csv", "r.csv", "--docx", "r.docx"]);
    let mut docx = zip::ZipArchive::new(std::fs::File::open(world.scratch.path("r.docx")).unwrap()).unwrap();
    let docx = std::io::read_to_string(docx.by_name("word/document.xml").unwrap()).unwrap();
    assert!(docx.contains("to searxng sampled") && docx.contains("/gone: it answered HTTP 404"));
    for file in [world.scratch.read("r.html"), world.scratch.read("r.csv"), docx] {
        assert!(file.contains("1 web page could not be read"));
    }
}

#[test]
fn a_page_that_is_read_only_in_part_is_listed_and_still_compared() {
    let essay = Prose::new(11).paragraph(4);
    let file = pdf(&essay, true);
    let site = Server::start(move |request| match request.path.as_str() {
        "/a.pdf" => Response::ok("application/pdf", file.clone()),
        _ => Response::status(404),
    });
    let report = World::without_results().check(&citing(&essay, &site, &["/a.pdf"]), &[]);
    assert_eq!(report.sources.len(), 1);
    assert!(unread(&report, "/a.pdf").message.contains("not checked"));
}

#[test]
fn a_listed_host_that_could_match_nothing_is_refused_at_the_start() {
    let world = World::without_results();
    for entry in ["http://127.0.0.1", "127.0.0.1:80", "*.test", ""] {
        world.configure(&format!("only_hosts = ['{entry}']"));
        assert!(world.scratch.run(&["status"]).exits(2).stderr.contains("web.only_hosts"), "{entry}");
    }
}

#[test]
fn robots_rules_are_obeyed_on_every_hop_and_the_user_agent_is_honest() {
    let essay = Prose::new(3).paragraph(4);
    let page = essay.clone();
    let site = Server::start(move |request| match request.path.as_str() {
        "/robots.txt" => redirect("/rules"),
        "/rules" => Response::ok("text/plain", "User-agent: corpusd\nDisallow: /private\nAllow: /private/open\n"),
        "/side-door" => redirect("/private/b"),
        _ => html(&page),
    });
    let broken = Server::start(|_| Response::status(500));
    let world = World::without_results();
    world.configure("contact = 'ops@firm.example'");
    let essay = citing(&citing(&essay, &site, &["/private/a", "/side-door", "/private/open"]), &broken, &["/page"]);
    let report = world.check(&essay, &[]);

    assert_eq!(["/private/a", "/side-door"].map(|path| unread(&report, path).reason), ["FETCH_REFUSED"; 2]);
    assert!(unread(&report, "/page").message.contains("robots.txt"));
    let mut paths = site.paths();
    paths.sort();
    assert_eq!(paths, ["/private/open", "/robots.txt", "/rules", "/side-door"]);
    assert_eq!(broken.paths(), ["/robots.txt"]);
    for request in site.requests() {
        let agent = &request.headers["user-agent"];
        assert!(agent.starts_with("corpusd/") && agent.contains("ops@firm.example"));
        assert!(!format!("{request:?}").contains(super::world::KEY));
    }
}

#[test]
fn requests_to_one_host_are_spaced_out() {
    let mut prose = Prose::new(4);
    let site = site(&[(); 4].map(|()| prose.text(90)));
    let world = World::without_results();
    world.configure("host_interval_ms = 400");
    let start = std::time::Instant::now();
    assert_eq!(world.check(&citing(&prose.text(90), &site, &["/0", "/1", "/2", "/3"]), &[]).web.unwrap().pages_read, 4);
    for (n, request) in site.requests().iter().enumerate() {
        assert!((request.time - start).as_millis() >= 400 * n as u128);
    }
}

#[test]
fn a_short_retry_after_is_waited_out_and_a_long_one_closes_the_host() {
    let (essay, busy) = (Prose::new(5).paragraph(4), AtomicBool::new(true));
    let page = essay.clone();
    let site = Server::start(move |request| match request.path.as_str() {
        "/soon" if busy.swap(false, Ordering::SeqCst) => Response::status(429).with("Retry-After", "1"),
        "/soon" => html(&page),
        "/later" => Response::status(429).with("Retry-After", "3600"),
        _ => Response::status(404),
    });
    let world = World::without_results();
    assert_eq!(world.check(&citing(&essay, &site, &["/soon"]), &[]).sources.len(), 1);
    let requests = site.requests();
    assert!((requests[2].time - requests[1].time).as_secs() >= 1);
    assert!(unread(&world.check(&citing(&essay, &site, &["/later"]), &[]), "/later").message.contains("rate limit"));
    assert_eq!(site.paths().iter().filter(|path| *path == "/later").count(), 1);
}

#[test]
fn loopback_is_refused_unless_allowed_and_so_is_a_redirect_out_of_the_allowed_range() {
    let essay = Prose::new(6).paragraph(4);
    let inner = Server::start_on(2, |_| Response::status(404));
    let target = format!("{}/inner", inner.url);
    let outer =
        Server::start(move |request| if request.path == "/out" { redirect(&target) } else { Response::status(404) });
    let world = World::without_results();
    let refusal = |settings: &str| {
        world.configure(settings);
        unread(&world.check(&citing(&essay, &outer, &["/out"]), &[]), "/out")
    };
    assert!(refusal("allowed_addresses = []").message.contains("web.allowed_addresses"));
    assert!(outer.paths().is_empty());
    assert!(refusal("only_hosts = ['127.0.0.1', '127.0.0.2']").message.contains("web.allowed_addresses"));
    assert!(refusal("allowed_addresses = ['127.0.0.0/30']").message.contains("web.only_hosts"));
    assert!(inner.paths().is_empty());
}

#[test]
fn a_proxy_in_the_environment_is_not_used() {
    let pages = [Prose::new(7).paragraph(4)];
    let (site, proxy, world) = (site(&pages), Server::start(|_| Response::status(502)), World::without_results());
    world.scratch.write("essay.txt", citing(&pages[0], &site, &["/0"]));
    let mut command = world.scratch.command(&["check", "--json", "--web", "essay.txt"]);
    command
        .envs(["ALL_PROXY", "http_proxy"].map(|name| (name, &proxy.url)))
        .env_remove("NO_PROXY")
        .env_remove("no_proxy");
    assert_eq!(Output::of(&mut command).one::<api::Report>().sources.len(), 1);
    assert!(proxy.paths().is_empty());
}

#[test]
fn equal_pages_are_cached_once_until_they_expire() {
    let essay = Prose::new(8).paragraph(4);
    let (site, world) = (site(&[essay.clone(), essay.clone()]), World::without_results());
    let essay = citing(&essay, &site, &["/0", "/1"]);
    let cached = || {
        let files = std::fs::read_dir(world.scratch.data().join("web-cache")).unwrap().map(|file| file.unwrap().path());
        files.filter(|path| path.extension().is_some_and(|kind| kind == "text")).collect::<Vec<_>>()
    };
    let first = world.check(&essay, &[]);
    assert_eq!((first.sources.len(), cached().len(), site.paths().len()), (1, 1, 3));
    assert_eq!((world.check(&essay, &[]).sources, site.paths().len()), (first.sources, 3));

    std::fs::write(&cached()[0], "damaged").unwrap();
    assert_eq!(world.check(&essay, &[]).sources.len(), 1);
    let requests = site.paths().len();
    world.configure("cache_hours = 0");
    assert_eq!((world.check(&essay, &[]).sources.len(), cached().len(), site.paths().len()), (1, 0, requests + 3));
}

#[test]
fn ingesting_an_address_adds_its_page_as_material() {
    let pages = [Prose::new(9).text(180)];
    let (site, world) = (site(&pages), World::without_results());
    world
        .scratch
        .config("[web]\nallowed_addresses = ['127.0.0.1/32']\nonly_hosts = ['127.0.0.1']\nhost_interval_ms = 0");
    let url = format!("{}/0", site.url);
    world.scratch.ok(&["ingest", &url, "--order", "5"]);
    world.scratch.ok(&["ingest", &url, "--order", "5"]);
    assert!(world.scratch.run(&["ingest", &format!("{}/9", site.url)]).exits(1).stderr.contains("HTTP 404"));
    assert_eq!(world.scratch.status().documents, 2);

    world.scratch.write("essay.txt", &pages[0]);
    let document = world.scratch.check(&["essay.txt", "--order", "5"]).sources.remove(0).document.unwrap();
    assert_eq!((document.url, document.metadata.unwrap().role()), (url, Role::Material));
}
