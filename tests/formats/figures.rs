//! A reused picture is a lead, in whatever document it stands.

use std::io::Write;

use corpusd::api::{self, LeadKind};

use super::samples::{GLACIER, Grey, HARBOUR, ORCHARD, docx, paragraph, pdf, relations, set};
use crate::support::{Scratch, drain, zip};

/// A line chart on a grid, with data that the seed decides, at any size.
fn chart(seed: u64, width: usize) -> Grey {
    let (mut rng, height) = (fastrand::Rng::with_seed(seed), width * 3 / 4);
    let data = [0; 9].map(|_| 0.2 + 0.6 * rng.f64());
    let shade = |at: usize| {
        let (x, y) = (((at % width) as f64 + 0.5) / width as f64, ((at / width) as f64 + 0.5) / height as f64);
        let (point, part) = ((x * 8.0) as usize, (x * 8.0).fract());
        let ink = |distance: f64| ((0.006 - distance.abs()) * height as f64 + 0.5).clamp(0.0, 1.0);
        let line = ink(y - data[point] - part * (data[point + 1] - data[point]));
        (255.0 - 200.0 * line.max(ink(y - 0.9)).max(ink(x - 0.1))) as u8
    };
    (width, height, (0..width * height).map(shade).collect())
}

fn png((width, height, pixels): &Grey) -> Vec<u8> {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    pixels.chunks(*width).for_each(|row| packer.write_all(&[&[0], row].concat()).unwrap());
    let header = [&(*width as u32).to_be_bytes()[..], &(*height as u32).to_be_bytes(), &[8, 0, 0, 0, 0]].concat();
    let chunk = |name: &[u8], content: &[u8]| {
        let mut sum = flate2::Crc::new();
        sum.update(&[name, content].concat());
        [&(content.len() as u32).to_be_bytes(), name, content, &sum.sum().to_be_bytes()].concat()
    };
    [
        b"\x89PNG\r\n\x1a\n".to_vec(),
        chunk(b"IHDR", &header),
        chunk(b"IDAT", &packer.finish().unwrap()),
        chunk(b"IEND", b""),
    ]
    .concat()
}

fn in_docx(prose: &str, picture: &[u8], width_cm: usize) -> Vec<u8> {
    let (width, height) = (360_000 * width_cm, 270_000 * width_cm);
    let drawing = format!(
        r#"<w:p><w:r><w:drawing><wp:inline><wp:extent cx="{width}" cy="{height}"/><a:blip r:embed="a.png"/></wp:inline></w:drawing></w:r></w:p>"#
    );
    docx(&(paragraph("", prose) + &drawing), &[("image", "a.png", picture)])
}

fn in_odt(picture: &[u8]) -> Vec<u8> {
    let frame = r#"<draw:frame svg:width="12cm" svg:height="9cm"><draw:image xlink:href="a.png"/></draw:frame>"#;
    let content = format!(
        "<office:body><office:text><text:p>{ORCHARD}</text:p><text:p>{frame}</text:p></office:text></office:body>"
    );
    zip(&[
        ("mimetype", b"application/vnd.oasis.opendocument.text"),
        ("content.xml", content.as_bytes()),
        ("a.png", picture),
    ])
}

fn in_pptx(picture: &[u8]) -> Vec<u8> {
    let shown = r#"<p:pic><a:blip r:embed="a.png"/><a:xfrm><a:ext cx="4320000" cy="3240000"/></a:xfrm></p:pic>"#;
    let slide =
        format!("<p:sld><p:sp><p:txBody><a:p><a:r><a:t>{ORCHARD}</a:t></a:r></a:p></p:txBody></p:sp>{shown}</p:sld>");
    zip(&[
        ("ppt/presentation.xml", br#"<p:presentation><p:sldId id="1" r:id="s.xml"/></p:presentation>"#),
        ("ppt/_rels/presentation.xml.rels", relations([("slide", "s.xml")]).as_bytes()),
        ("ppt/s.xml", slide.as_bytes()),
        ("ppt/_rels/s.xml.rels", relations([("image", "a.png")]).as_bytes()),
        ("ppt/a.png", picture),
    ])
}

/// Each of these orders shows the first chart at this width.
fn archive(orders: usize, width_cm: usize) -> Scratch {
    let (scratch, picture) = (Scratch::new(), png(&chart(1, 640)));
    for order in 1..=orders {
        scratch.write(format!("archive/{order}/a.docx"), in_docx(&format!("{HARBOUR} {order}"), &picture, width_cm));
    }
    scratch.ok(&["ingest", "archive"]);
    scratch
}

fn leads(scratch: &Scratch, file: &[u8], flags: &[&str]) -> Vec<String> {
    scratch.write("submission", file);
    let report = scratch.check(&[&["submission"], flags].concat());
    let own = report.leads.into_iter().filter(|lead| lead.kind() == LeadKind::Figure);
    own.map(|lead| lead.document.unwrap().path).collect()
}

#[test]
fn a_rescaled_chart_is_found_in_each_format_and_another_chart_is_not() {
    let (scratch, smaller) = (archive(1, 12), chart(1, 420));
    let page = set(ORCHARD, 720) + "q 320 0 0 240 100 300 cm /Scan Do Q\n";
    let picture = png(&smaller);
    for file in [in_docx(ORCHARD, &picture, 9), in_odt(&picture), in_pptx(&picture), pdf(&[page], Some(&smaller))] {
        assert_eq!(leads(&scratch, &file, &[]), ["1/a.docx"]);
    }
    for seed in 2..6 {
        assert_eq!(leads(&scratch, &in_docx(ORCHARD, &png(&chart(seed, 640)), 12), &[]), [""; 0]);
    }
}

#[test]
fn logos_and_the_orders_own_materials_are_no_leads() {
    let picture = png(&chart(1, 640));
    assert_eq!(leads(&archive(1, 4), &in_docx(ORCHARD, &picture, 4), &[]), [""; 0]);
    assert_eq!(leads(&archive(5, 12), &in_docx(ORCHARD, &picture, 12), &[]), [""; 0]);
    let scratch = archive(1, 12);
    scratch.write("given/7/notes.docx", in_docx(GLACIER, &picture, 12));
    scratch.ok(&["ingest", "given", "--role", "material"]);
    assert_eq!(leads(&scratch, &in_docx(ORCHARD, &picture, 12), &["--order", "7"]), [""; 0]);
}

#[test]
fn a_damaged_picture_costs_only_itself() {
    let (scratch, picture) = (archive(1, 12), png(&chart(1, 640)));
    let huge = [&picture[..16], &[0x7f; 8], &picture[24..]].concat();
    for damaged in
        [&picture[..picture.len() / 2], &huge, b"GIF89a\xff\xff\xff\xff\x80\0\0abcdef,\0\0\0\0\xff\xff\xff\xff\0\x02\0"]
    {
        scratch.write("submission", in_docx(HARBOUR, damaged, 12));
        assert_eq!(scratch.check(&["submission"]).sources.len(), 1);
    }
}

#[test]
fn the_twin_is_shown_to_the_reviewer_alone_and_erased_with_its_order() {
    let (scratch, content) = (archive(1, 12), in_docx(ORCHARD, &png(&chart(1, 420)), 12));
    leads(&scratch, &content, &["--html", "all.html"]);
    leads(&scratch, &content, &["--html", "writer.html", "--for-writer"]);
    assert_eq!(["all.html", "writer.html"].map(|page| scratch.read(page).matches("data:image/png").count()), [2, 0]);

    let daemon = scratch.serve(&[]);
    let file = api::File { name: "a.docx".into(), content: content.clone(), ..Default::default() };
    let check = api::CheckSubmissionRequest {
        content: Some(api::check_submission_request::Content::File(file)),
        ..Default::default()
    };
    let request = api::SubmitJobRequest { check: Some(check), ..Default::default() };
    let id = crate::support::call(daemon.jobs().submit_job(request)).job.unwrap().id;
    drain(daemon.jobs().watch_job(api::WatchJobRequest { id: id.clone() })).unwrap();
    let twins = || {
        let job = crate::support::call(daemon.jobs().get_job(api::GetJobRequest { id: id.clone() }));
        job.result.unwrap().report.unwrap().leads.iter().map(|lead| lead.figures.len()).sum::<usize>()
    };
    assert_eq!(twins(), 1);
    scratch.ok(&["delete", "--order", "1"]);
    assert_eq!((twins(), leads(&scratch, &content, &[]).len()), (0, 0));
}
