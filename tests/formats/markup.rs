//! LaTeX, notebooks and EPUB give their prose without their markup.

use corpusd::api::RegionKind;

use super::samples::{HARBOUR, ORCHARD};
use super::{compare, extract, labelled, words};
use crate::support::zip;

#[test]
fn latex_is_read_as_it_is_printed() {
    let source = r#"\documentclass[12pt]{article}
        \usepackage[margin=2cm]{geometry} \newcommand{\place}{the old quay} \title{Ports}
        \begin{document} \maketitle \section*{Tides}\label{tides}
        A na\"ive caf\'{e} on \place{} took 5\% of the \emph{har}bour's ``trade''~\cite[p.~4]{roe}. % unseen
        \begin{quote}So it was.\end{quote} \end{document}"#;
    let read = extract("paper", source);
    let printed = "Ports Tides A naïve café on the old quay took 5% of the harbour's “trade” [1]. So it was.";
    assert_eq!(words(&read.text), words(printed));
    assert_eq!(labelled(&read, RegionKind::Heading), ["Ports", "Tides"]);
}

#[test]
fn a_macro_that_calls_itself_ends() {
    assert!(!compare("a.tex", format!(r"\def\x{{\x\x}} {ORCHARD} \x"), HARBOUR).complete);
}

#[test]
fn a_notebook_is_its_cells() {
    let notebook = serde_json::json!({
        "cells": [
            {"cell_type": "markdown", "source": ["# Ports\n", HARBOUR]},
            {"cell_type": "code", "source": "import numpy as np\nprint(depth)", "outputs": [{"text": "12"}]},
        ],
        "metadata": {"kernelspec": {"name": "python3"}},
    });
    assert_eq!(extract("a.ipynb", notebook.to_string()).text, format!("# Ports\n{HARBOUR}\n\nprint(depth)"));
}

#[test]
fn a_book_is_its_chapters_in_reading_order() {
    let chapter = |text| format!("<html><head><title/></head><body><p>{text}</p></body></html>");
    let contents = br#"<package><item id="a" href="a.xhtml"/><item id="b" href="b%20b.xhtml"/>
        <itemref idref="b"/><itemref idref="a"/></package>"#;
    let book = zip(&[
        ("mimetype", b"application/epub+zip"),
        ("META-INF/container.xml", br#"<rootfile full-path="book/all.opf"/>"#),
        ("book/all.opf", contents),
        ("book/a.xhtml", chapter(ORCHARD).as_bytes()),
        ("book/b b.xhtml", chapter(HARBOUR).as_bytes()),
    ]);
    assert_eq!(extract("a", book).text, format!("{HARBOUR}\n\n{ORCHARD}"));
}
