//! `corpusd library add` reads files as they are published, and survives bad ones and interruptions.

use super::*;
use crate::support::Output;

fn titles(seeds: impl IntoIterator<Item = u64>) -> Vec<String> {
    seeds.into_iter().map(|seed| format!("Article {seed}")).collect()
}

fn record(kind: &str, url: &str, block: impl AsRef<[u8]>) -> Vec<u8> {
    let block = block.as_ref();
    let head = format!(
        "WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2024-05-18T01:58:10Z\r\nContent-Length: {}\r\n\r\n",
        block.len()
    );
    [head.as_bytes(), block, b"\r\n\r\n"].concat()
}

fn answer(status: u32, fields: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    [format!("HTTP/1.1 {status} Any\r\n{fields}\r\n\r\n").as_bytes(), body.as_ref()].concat()
}

#[test]
fn a_dump_gives_the_prose_of_its_articles_however_it_is_packed() {
    let history =
        page("Weir", 0, "Old words.").replace("</page>", "<revision><text>New words.</text></revision></page>");
    let parts = [
        DUMP_START.to_owned(),
        page(
            "Tide mill &amp; café",
            0,
            "{{Infobox|a=b}}\nA '''tide mill''' uses [[tide|tides]].<ref>A book</ref>\n== References ==\n* A book",
        ),
        page("Tidemill", 0, "#REDIRECT [[Tide mill]]"),
        page("Talk:Tide mill", 1, "This is no article."),
        page("Broken", 0, "x").replace("</revision>", "</revison>"),
        page("Endless", 0, "x").replace("</page>", ""),
        history,
        DUMP_END.to_owned(),
    ];
    let many_streams = parts.each_ref().map(bzip).concat();
    for file in
        [bzip(parts.concat()), many_streams, gzip(parts.concat()), parts.concat().replace('\n', "\r\n").into_bytes()]
    {
        let scratch = Scratch::new();
        let library = add(&scratch, file);
        assert_eq!((library.title.as_str(), library.texts, library.bad_records), ("Wikipedia", 2, 2));
        assert_eq!(library.date.unwrap().to_string(), "2026-06-01T10:00:00Z");
        assert_eq!(held(&scratch, "text"), ["A tide mill uses tides.", "New words."]);
        assert_eq!(held(&scratch, "url")[0], "https://en.wikipedia.org/wiki/Tide_mill_%26_caf%C3%A9");
    }
}

#[test]
fn a_crawl_gives_the_text_of_its_pages_as_wget_and_common_crawl_write_them() {
    let html = |title: &str| {
        format!("<title>{title}</title><nav>Home</nav><p>The {title} page says more than its menu does.</p>")
    };
    let packed = gzip(html("packed"));
    let (first, second) = packed.split_at(20);
    let chunks =
        [b"14\r\n", first, format!("\r\n{:x}\r\n", second.len()).as_bytes(), second, b"\r\n0\r\n\r\n"].concat();
    let records = [
        record("warcinfo", "", "software: Wget"),
        record("request", "<http://example.org/a>", "GET /a HTTP/1.1\r\n\r\n"),
        record("response", "<http://example.org/a>", answer(200, "Content-Type: text/html", html("plain"))),
        record(
            "response",
            "http://example.org/b",
            answer(200, "content-type: text/html\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip", chunks),
        ),
        record("response", "http://example.org/c", answer(404, "Content-Type: text/html", html("lost"))),
        record("response", "http://example.org/d", answer(200, "Content-Type: image/png", "PNG")),
        record(
            "response",
            "http://example.org/e",
            answer(200, "Content-Type: text/html\r\nContent-Encoding: gzip", "no gzip"),
        ),
        b"WARC/1.0\r\nContent-Length: 2\r\n\r\nlonger than it says\r\n\r\n".to_vec(),
        record(
            "response",
            "http://example.org/f",
            answer(200, "Content-Type: text/plain; charset=windows-1252", b"Caf\xe9 au lait"),
        ),
        record("conversion", "http://example.org/g", "Its title\nIts text"),
        record("resource", "<metadata://gnu.org/software/wget/warc/wget.log>", "Saved."),
    ];
    for file in [records.concat(), records.each_ref().map(gzip).concat()] {
        let scratch = Scratch::new();
        assert_eq!(add(&scratch, file).bad_records, 2);
        assert_eq!(held(&scratch, "url"), ["a", "b", "f", "g"].map(|page| format!("http://example.org/{page}")));
        assert_eq!(held(&scratch, "title"), ["plain", "packed", "", "Its title"]);
        let texts = [
            "The plain page says more than its menu does.",
            "The packed page says more than its menu does.",
            "Café au lait",
            "Its title\n\nIts text",
        ];
        assert_eq!(Vec::from_iter(held(&scratch, "text").iter().map(|text| text.trim())), texts);
    }
}

#[test]
fn json_lines_are_read_plain_or_packed_and_a_bad_line_is_named_and_skipped() {
    let plain = format!(
        "\u{feff}{}\r\n{{\"title\": \"none\"}}\nno JSON\n{{\"text\": \"Bare\", \"url\": null, \"id\": 4}}",
        lines([1])
    );
    for file in [plain.clone().into_bytes(), gzip(&plain), zstd::encode_all(plain.as_bytes(), 1).unwrap()] {
        let scratch = Scratch::new();
        scratch.write("papers.json", file);
        let added =
            scratch.ok(&["library", "add", "open", "papers.json", "--title", "Open papers", "--date", "2025-02-03"]);
        assert!(
            added.stdout.starts_with("open: Open papers of 2025-02-03, 2 texts")
                && added.stdout.contains("2 bad records"),
            "{added:?}"
        );
        assert!(added.stderr.contains("papers.json, record 3: "), "{added:?}");
        assert_eq!(held(&scratch, "text"), [article(1), "Bare".to_owned()]);
    }
}

#[test]
fn a_cut_off_or_unknown_file_is_an_error_that_names_it_and_the_old_library_stays() {
    let scratch = Scratch::new();
    add(&scratch, lines([1]));
    let dump = [DUMP_START, &page("A", 0, &article(2)), DUMP_END].concat();
    let crawl = record("conversion", "http://example.org/", article(2));
    let zstd = zstd::encode_all(lines([2, 3]).as_bytes(), 1).unwrap();
    let whole = [
        bzip(&dump),
        dump.clone().into_bytes(),
        gzip(&crawl),
        crawl,
        lines([2, 3]).into_bytes(),
        gzip(lines([2])),
        zstd,
    ];
    let cut = whole.iter().flat_map(|file| [file[..file.len() * 3 / 4].to_vec(), file[..file.len() - 6].to_vec()]);
    let between_streams = bzip(dump.replace(DUMP_END, ""));
    let others = [(b"Some essay.".to_vec(), "it is no MediaWiki dump"), (Vec::new(), "it is empty")];
    for (file, said) in cut.chain([between_streams]).map(|file| (file, "it is cut off")).chain(others) {
        scratch.write("new.bin", file);
        let output = scratch.run(&["library", "add", "open", "new.bin"]).exits(1);
        assert!(output.stderr.contains(&format!("new.bin: {said}")), "{output:?}");
    }
    scratch.write("new.bin", "{\"content\": \"the wrong field\"}\n");
    assert!(scratch.run(&["library", "add", "open", "new.bin"]).exits(1).stderr.contains("no text"));
    for name in ["../open", ".open", "a b", ""] {
        scratch.run(&["library", "add", name, "published"]).exits(2);
    }
    assert_eq!(sources(&check(&scratch, &article(1), &[])), ["Article 1"]);
}

#[test]
fn after_a_cut_off_file_is_fetched_again_the_files_before_it_are_kept() {
    let scratch = Scratch::new();
    let many = String::from_iter((0..5_000).map(|number| format!("{{\"text\": \"stale {number}\"}}\n")));
    scratch.write("one", lines([1, 2]));
    scratch.write("two", many + "{\"text\": \"cut");
    scratch.run(&["library", "add", "open", "one", "two"]).exits(1);
    assert!(scratch.status().libraries.is_empty());
    scratch.write("two", lines([3, 4]));
    assert!(scratch.ok(&["library", "add", "open", "one", "two"]).stderr.contains("going on after 2 texts"));
    assert_eq!(held(&scratch, "title"), titles(1..=4));
    for seed in 1..=4 {
        assert_eq!(sources(&check(&scratch, &article(seed), &[])), titles([seed]));
    }
}

#[cfg(feature = "failpoints")]
#[test]
fn a_killed_build_goes_on_where_it_stopped_and_the_old_library_answers_until_it_ends() {
    let scratch = Scratch::new();
    add(&scratch, lines([1]));
    let daemon = scratch.serve(&[]);
    let fillers = 1_500 * std::thread::available_parallelism().unwrap().get();
    let filler = String::from_iter((0..fillers).map(|number| format!("{{\"text\": \"filler {number}\"}}\n")));
    scratch.write("new", [lines([2]), filler, lines([3])].concat());
    let mut build = scratch.command(&["library", "add", "open", "new"]);
    let mut child = build.env("FAILPOINTS", "library-batch=pause").spawn().unwrap();
    let progress = scratch.data().join("libraries/.open.unfinished/index/meta.json");
    crate::support::until("a commit", || std::fs::read_to_string(&progress).is_ok_and(|meta| meta.contains("records")));
    assert!(scratch.run(&["library", "add", "open", "new"]).exits(2).stderr.contains("another corpusd is building"));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!([1, 2].map(|seed| sources(&daemon.check(&article(seed))).len()), [1, 0]);

    let resumed = Output::of(&mut scratch.command(&["library", "add", "open", "new", "--json"])).exits(0);
    assert!(resumed.stderr.contains("going on after"), "{resumed:?}");
    assert_eq!(resumed.one::<api::Library>().texts as usize, fillers + 2);
    assert_eq!([1, 2, 3].map(|seed| sources(&daemon.check(&article(seed)))), [vec![], titles([2]), titles([3])]);
}
