//! HTML and web archives.

use corpusd::api::RegionKind;

use super::samples::{HARBOUR, ORCHARD};
use super::{extract, hidden_words, labelled};

#[test]
fn the_article_is_whole_and_what_surrounds_it_is_labelled() {
    let page = format!(
        "<!doctype html><title>Ports</title><script>let a = '<p>no'</script><nav><a href=/>Home</a></nav>
         <article><header><h1>Ports &amp; trade</h1></header><p>{HARBOUR}<p>In<b>land</b>\n  {ORCHARD}</article>
         <div class='right-sidebar'>Most read</div><footer>All rights reserved</footer>"
    );
    let read = extract("a.html", page);
    assert_eq!(
        read.text,
        format!("Home\n\nPorts & trade\n\n{HARBOUR}\n\nInland {ORCHARD}\n\nMost read\n\nAll rights reserved")
    );
    assert_eq!(labelled(&read, RegionKind::PageFurniture), ["Home", "Most read", "All rights reserved"]);
    assert_eq!(read.properties.unwrap().title, "Ports");
}

#[test]
fn an_essay_wrapped_in_navigation_still_counts() {
    assert_eq!(labelled(&extract("a.html", format!("<nav>{HARBOUR}</nav><p>End")), RegionKind::PageFurniture), [""; 0]);
}

#[test]
fn a_declared_encoding_is_followed() {
    assert_eq!(extract("a.html", b"<meta charset='koi8-r'><p>\xd0\xcf\xd2\xd4").text, "порт");
}

#[test]
fn deep_nesting_loses_no_text() {
    assert_eq!(extract("a.html", format!("<html>{}Deep", "<span>".repeat(20_000))).text, "Deep");
}

#[test]
fn a_web_archive_named_doc_is_read() {
    let archive = "MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=\"b\"\r\n\r\n--b\r\n\
        Content-Type: text/html; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n\
        <p class=3Dx>A caf=C3=A9 by the har=\r\nbour</p>\r\n--b--";
    for line_end in ["\r\n", "\n"] {
        assert_eq!(extract("a.doc", archive.replace("\r\n", line_end)).text, "A café by the harbour");
    }
}

#[test]
fn text_in_a_drawing_is_read() {
    let page =
        "<p>Tides<div><svg><title>Icon</title><desc>Unseen</desc><text>High water</text><text>at noon</text></svg>";
    assert_eq!(extract("a.html", page).text, "Tides\n\nHigh water at noon");
}

#[test]
fn style_sheets_are_parsed_as_a_browser_would() {
    let page = r#"<html><style>/* } */ p::after { content: "}" } @media print { .b { display: none } }
        .a, .c { color: rgb(100% 100% 100%) !important } .d { background: navy; color: Navy /* same */ }</style>
        <p class=a>one<p class=b>two<p class=c>three<p class=d>four<p style="content: ';display:none;'">five"#;
    assert_eq!(hidden_words(&extract("a.html", page)), ["one", "three", "four"]);
}

#[test]
fn a_child_can_undo_visibility_but_not_display() {
    let page = "<div style='visibility:hidden;display:block'>veiled <b style='visibility:visible'>shown</b></div>\
        <div style='display:none'><b style='visibility:visible'>absent</b></div>";
    assert_eq!(hidden_words(&extract("a.html", page)), ["veiled", "absent"]);
}
