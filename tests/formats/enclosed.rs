//! E-mail, and the files inside documents.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::samples::{GLACIER, HARBOUR, ORCHARD, docx, locked_pdf, paragraph};
use super::{compare, extract, words};
use crate::support::zip;

fn mail(body: &str, attachments: &[(&str, &[u8])]) -> String {
    let attach = |(name, file): &(&str, &[u8])| {
        format!(
            "--b\r\nContent-Type: application/octet-stream\r\nContent-Disposition: attachment; filename={name}\r\n\
             Content-Transfer-Encoding: base64\r\n\r\n{}\r\n",
            STANDARD.encode(file)
        )
    };
    format!(
        "From: Ann <ann@example.org>\r\nSubject: Draft\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\
         Content-Type: text/plain\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n{}\r\n{}--b--\r\n",
        body.replace("ou", "o=\r\n=75"),
        attachments.iter().map(attach).collect::<String>()
    )
}

fn with_object(attributes: &str, object: &[u8]) -> Vec<u8> {
    let shown = format!(r#"<w:p><w:r><w:object><o:OLEObject {attributes} r:id="o.bin"/></w:object></w:r></w:p>"#);
    docx(&(paragraph("", ORCHARD) + &shown), &[("package", "o.bin", object)])
}

#[test]
fn a_message_is_its_body_and_its_attachments() {
    let packed = zip(&[("c.txt", GLACIER.as_bytes())]);
    let read = extract("a", mail(HARBOUR, &[("b.docx", &docx(&paragraph("", ORCHARD), &[])), ("c.zip", &packed)]));
    assert_eq!(words(&read.text), words(&[HARBOUR, ORCHARD, GLACIER].join(" ")));
    assert_eq!((read.format.as_str(), read.properties.unwrap().author.as_str()), ("eml", "Ann"));
}

#[test]
fn an_attachment_that_is_not_read_is_named() {
    let nested = (0..6).fold(mail(HARBOUR, &[]), |inner, _| mail("Sent on.", &[("deep.eml", inner.as_bytes())]));
    for (message, name) in [(mail(ORCHARD, &[("locked.pdf", &locked_pdf())]), "locked.pdf"), (nested, "deep.eml")] {
        let report = compare("a.eml", message, HARBOUR);
        assert!(!report.complete && report.flags[0].explanation.contains(name), "{:?}", report.flags);
    }
}

#[test]
fn a_typed_memo_is_no_message() {
    let memo = format!("From: Ann\nTo: Ben\nDate: Monday\n\n{HARBOUR}");
    assert_eq!(extract("memo", &memo).text, memo);
}

#[test]
fn a_saved_page_may_open_with_its_type() {
    let page = format!(
        "Content-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html\n\n<p>{HARBOUR}</p>\n--b--\n"
    );
    assert_eq!(extract("a.mht", page).text, HARBOUR);
}

#[test]
fn embedded_objects_are_read_or_flagged() {
    let (inner, both) = (docx(&paragraph("", HARBOUR), &[]), format!("{ORCHARD}\n\n{HARBOUR}"));
    assert_eq!(extract("a", with_object(r#"ProgID="Word.Document.12""#, &inner)).text, both);
    assert!(!compare("a", with_object(r#"DrawAspect="Icon""#, &inner), HARBOUR).complete);
    assert!(!compare("a", with_object(r#"ProgID="Other""#, &[0, 1, 0, 2, 0, 3]), HARBOUR).complete);
    assert!(compare("a", with_object(r#"ProgID="Equation.3""#, &[0, 1, 0, 2, 0, 3]), HARBOUR).complete);

    let fields = [&b"Word.Document.12\0"[..], b"", b"", &inner];
    let counted = fields.iter().flat_map(|field| [&(field.len() as u32).to_le_bytes(), *field].concat());
    let hex: String = counted.map(|byte| format!("{byte:02x}")).collect();
    let rtf = format!(r"{{\rtf1 {ORCHARD}{{\object\objemb{{\*\objdata 0105000002000000{hex}}}}}}}");
    assert_eq!(extract("a", rtf).text, both);
}
