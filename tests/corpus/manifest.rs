//! The CSV manifest, in the forms that spreadsheets give it.

use super::*;

const PLAIN: &str = "path,order,author,role,date,labels\n\
                     a/résumé.txt,1042,zoë,deliverable,2024-03-21,\"urgent,law\"\n\
                     b/brief.txt,0043,,template,2024-04-02,\n";

fn archive() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("archive/a/résumé.txt", essay(1));
    scratch.write("archive/b/brief.txt", essay(2));
    scratch
}

fn labelled(scratch: &Scratch) -> Vec<api::Metadata> {
    listed(scratch).iter().map(|document| metadata(document).clone()).collect()
}

#[test]
fn every_form_gives_the_same_metadata() {
    let expected = |order: &str, author: &str, role: api::Role, seconds, labels: &[&str]| api::Metadata {
        order_id: order.into(),
        author_id: author.into(),
        role: role.into(),
        date: Some(prost_types::Timestamp { seconds, nanos: 0 }),
        labels: labels.iter().map(|&label| label.into()).collect(),
        ..Default::default()
    };
    let expected = [
        expected("1042", "zoë", api::Role::Deliverable, 1_710_979_200, &["urgent", "law"]),
        expected("0043", "", api::Role::Template, 1_712_016_000, &[]),
    ];
    let dated = |first, second| PLAIN.replace("2024-03-21", first).replace("2024-04-02", second).into_bytes();
    let utf16 = format!("\u{feff}{}", PLAIN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: Vec<Vec<u8>> = vec![
        PLAIN.into(),
        format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")).into(),
        PLAIN.replace('\n', "\r").into(),
        encoding_rs::WINDOWS_1252.encode(PLAIN).0.into(),
        utf16,
        format!("sep=;\n{}", PLAIN.replace(',', ";")).into(),
        format!("Orders, spring 2024\n,,,,,\n\n{PLAIN},,,,,\n").into(),
        PLAIN
            .replace("path,order,author,role", "File Name, Order ID ,Writer,ROLE")
            .replace("template", "Template")
            .into(),
        PLAIN.replace("a/", "archive\\A\\").replace("b/", "./b/").replace('é', "e\u{301}").into(),
        PLAIN.replace("1042", "1042.0").replace("0043", "\"=\"\"0043\"\"\"").into(),
        PLAIN.replace("1042", "１０４２").into(),
        dated("21/03/2024", "02/04/2024"),
        dated("3/21/24", "4/2/24"),
        dated("21-Mar-24", "45384"),
    ];
    for form in forms {
        let scratch = archive();
        scratch.write("m.csv", &form);
        assert_eq!(ingest(&scratch, &["archive", "--manifest", "m.csv"]).warnings, [""; 0]);
        assert_eq!(labelled(&scratch), expected, "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn a_manifest_that_could_be_misread_is_refused_before_anything_is_stored() {
    let scratch = archive();
    for (manifest, cause) in [
        (PLAIN.replace("2024-03-21", "03/04/2024"), "line 2: \"03/04/2024\" could be day first or month first"),
        (PLAIN.replace("2024-04-02", "soon"), "line 3: \"soon\" is not a date"),
        (PLAIN.replace("template", "essay"), "\"essay\" is not a role"),
        (PLAIN.replace("1042", "1.04E+15"), "rounded an id"),
        (PLAIN.replace('"', ""), "more cells than there are headings"),
        (PLAIN.replace("b/brief", "a/résumé"), "lines 2 and 3 say different things"),
        (PLAIN.replace("labels", "order id"), "two columns"),
        (PLAIN.replace("path", "where").replace("order", "job"), "a column named path"),
        ("PK\u{3}\u{4} a workbook".to_owned(), "save it as CSV"),
    ] {
        scratch.write("m.csv", &manifest);
        let stderr = scratch.run(&["ingest", "archive", "--manifest", "m.csv"]).exits(2).stderr;
        assert!(stderr.contains("m.csv") && stderr.contains(cause), "{stderr}");
    }
    assert_eq!(ingest(&scratch, &["archive"]).added, 2);
}

#[test]
fn a_manifest_outranks_flags_and_outlasts_later_runs() {
    let scratch = archive();
    scratch.write("m.csv", "path,order,price\na,77,10\nc/lost.txt,1.078,20\n");
    let warnings = ingest(&scratch, &["archive", "--manifest", "m.csv", "--order", "5"]).warnings;
    assert!(warnings[0].contains("line 3 (\"c/lost.txt\")") && warnings[1].contains("price"), "{warnings:?}");
    assert!(warnings[2].contains("1.078"), "{warnings:?}");
    scratch.write("archive/a/résumé.txt", essay(3));
    ingest(&scratch, &["archive", "--order", "6"]);
    ingest(&scratch, &["archive"]);
    assert_eq!(labelled(&scratch).iter().map(|m| m.order_id.as_str()).collect::<Vec<_>>(), ["77", "77", "6"]);
}

#[test]
fn a_quoted_cell_may_hold_a_line_break_but_not_the_following_rows() {
    let scratch = Scratch::new();
    scratch.write("archive/1/a.txt", essay(1));
    scratch.write("export.csv", "Order,Customer,Writer\r\n1,\"Acme,\r\nLtd\",w1\r\n");
    ingest(&scratch, &["archive", "--manifest", "export.csv"]);
    let known = metadata(&listed(&scratch)[0]).clone();
    assert_eq!((known.customer_id.as_str(), known.author_id.as_str()), ("Acme, Ltd", "w1"));
    scratch.write("export.csv", "Order,Customer,Writer\n1,\"Acme,w1\n2,c2,w2\n");
    assert!(scratch.run(&["ingest", "--manifest", "export.csv"]).exits(2).stderr.contains("not closed"));
}
