//! Writes small files of each format.

use crate::support::zip;

pub const HARBOUR: &str = "The harbour authority dredged the northern channel twice during the winter, because silt \
    from the river had made the approach too shallow for loaded grain ships. Pilots complained that the new buoys \
    drifted in every gale, and two owners moved their trade to a rival port further along the coast.";
pub const ORCHARD: &str = "Growers in the valley grafted old cider apples onto dwarfing stock so that pickers could \
    work without ladders. The smaller trees cropped sooner, but they needed stakes, steady watering and far more \
    protection from rabbits than the tall orchards had ever done.";
pub const GLACIER: &str = "Surveyors returned to the glacier each August and measured the distance from a painted \
    boulder to the edge of the ice. Their notebooks show a slow retreat until the war and a much faster one afterwards.";
pub const WORD_XML_START: &str = r#"<?xml version="1.0"?><?mso-application progid="Word.Document"?>"#;

/// A DOCX of this body, with further parts under `word/` as (kind of link, name, content). A part's id is its name.
pub fn docx(body: &str, parts: &[(&str, &str, &[u8])]) -> Vec<u8> {
    let document = format!(r#"<w:document xmlns:w="urn:w"><w:body>{body}</w:body></w:document>"#);
    let links = relations(parts.iter().map(|(kind, name, _)| (*kind, *name)));
    let names: Vec<_> = parts.iter().map(|(_, name, _)| format!("word/{name}")).collect();
    let mut members: Vec<(&str, &[u8])> = vec![
        ("[Content_Types].xml", b"<Types/>"),
        ("word/document.xml", document.as_bytes()),
        ("word/_rels/document.xml.rels", links.as_bytes()),
    ];
    members.extend(names.iter().zip(parts).map(|(name, part)| (name.as_str(), part.2)));
    zip(&members)
}

/// As [`docx`], with the whole package in one XML file. A part's content is XML or Base64.
pub fn word_xml(body: &str, parts: &[(&str, &str, &str)]) -> String {
    let part = |name: &str, content: &str| format!(r#"<pkg:part pkg:name="/word/{name}">{content}</pkg:part>"#);
    let document = part("document.xml", &format!("<w:document><w:body>{body}</w:body></w:document>"));
    let links = part("_rels/document.xml.rels", &relations(parts.iter().map(|(kind, name, _)| (*kind, *name))));
    let others: String = parts.iter().map(|(_, name, content)| part(name, content)).collect();
    format!("{WORD_XML_START}<pkg:package>{document}{links}{others}</pkg:package>")
}

pub fn relations<'a>(links: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let link = |(kind, name)| format!(r#"<Relationship Id="{name}" Type="urn:types/{kind}" Target="{name}"/>"#);
    format!("<Relationships>{}</Relationships>", links.into_iter().map(link).collect::<String>())
}

pub fn run(properties: &str, text: &str) -> String {
    format!(r#"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>"#)
}

pub fn paragraph(properties: &str, text: &str) -> String {
    format!("<w:p>{}</w:p>", run(properties, text))
}

pub fn odt(styles: &str, body: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:automatic-styles>{styles}</office:automatic-styles>\
         <office:body><office:text>{body}</office:text></office:body></office:document-content>"
    );
    zip(&[("mimetype", b"application/vnd.oasis.opendocument.text"), ("content.xml", content.as_bytes())])
}

/// A PPTX with these shapes on each slide. The parts are stored in the reverse of the slides' order.
pub fn pptx(slides: &[&str]) -> Vec<u8> {
    let names: Vec<_> = (0..slides.len()).rev().map(|number| format!("slide{number}.xml")).collect();
    let list: String = names.iter().map(|name| format!(r#"<p:sldId id="1" r:id="{name}"/>"#)).collect();
    let mut parts = vec![
        (
            "ppt/presentation.xml".to_owned(),
            format!(r#"<p:presentation>{list}<p:sldSz cx="900" cy="600"/></p:presentation>"#),
        ),
        ("ppt/_rels/presentation.xml.rels".to_owned(), relations(names.iter().map(|name| ("slide", name.as_str())))),
    ];
    parts.extend(
        names.iter().zip(slides).map(|(name, shapes)| (format!("ppt/{name}"), format!("<p:sld>{shapes}</p:sld>"))),
    );
    zip(&parts.iter().rev().map(|(name, xml)| (name.as_str(), xml.as_bytes())).collect::<Vec<_>>())
}

/// A grey image: its width, height and pixels.
pub type Grey = (usize, usize, Vec<u8>);

/// A PDF with these commands on each letter-size page. `/F` is Helvetica, `/Clear` paints nothing, `/Scan` is
/// the image, and `/Wrong` is a font that shows letters rightly and maps them to others.
pub fn pdf(pages: &[String], image: Option<&Grey>) -> Vec<u8> {
    let stream = |entries: &str, data: &[u8]| {
        [format!("<<{entries}/Length {}>>\nstream\n", data.len()).as_bytes(), data, b"\nendstream"].concat()
    };
    let blank = (1, 1, vec![250]);
    let (width, height, pixels) = image.unwrap_or(&blank);
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 6 + 2 * page)).collect();
    let font = "/Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding";
    let resources = format!(
        "/Font<</F<<{font}>>/Wrong<<{font}/ToUnicode 4 0 R>>>>/ExtGState<</Clear<</ca 0>>>>/XObject<</Scan 3 0 R>>"
    );
    let map = "/CIDInit /ProcSet findresource begin 12 dict begin begincmap 1 begincodespacerange <00> <ff> \
               endcodespacerange 2 beginbfrange <61> <77> <0064> <78> <7a> <0061> endbfrange endcmap end end";
    let mut objects = vec![
        b"<</Type/Catalog/Pages 2 0 R>>".to_vec(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len()).into_bytes(),
        stream(
            &format!("/Subtype/Image/Width {width}/Height {height}/ColorSpace/DeviceGray/BitsPerComponent 8"),
            pixels,
        ),
        stream("", map.as_bytes()),
        b"<</Title(Tides)/Author<FEFF007700E9>/Producer(typesetter)/CreationDate(D:20240301120000+02'00')>>".to_vec(),
    ];
    for content in pages {
        let page = format!("/MediaBox[0 0 612 792]/Resources<<{resources}>>/Contents {} 0 R", objects.len() + 2);
        objects.extend([format!("<</Type/Page/Parent 2 0 R{page}>>").into_bytes(), stream("", content.as_bytes())]);
    }
    let size = objects.len() + 1;
    let (mut file, mut table) = (b"%PDF-1.4\n".to_vec(), format!("xref\n0 {size}\n0000000000 65535 f \n"));
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), &object, b"\nendobj\n"].concat());
    }
    table += &format!("trailer\n<</Size {size}/Root 1 0 R/Info 5 0 R>>\nstartxref\n{}\n%%EOF\n", file.len());
    [file, table.into_bytes()].concat()
}

/// Commands that show one line in 12 points.
pub fn line_at(x: usize, y: usize, text: &str) -> String {
    format!("BT /F 12 Tf {x} {y} Td ({text}) Tj ET\n")
}

/// Commands that show a text, wrapped, from the height `top` down.
pub fn set(text: &str, top: usize) -> String {
    wrap(text, 80).iter().enumerate().map(|(row, line)| line_at(72, top - 15 * row, line)).collect()
}

pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < width => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// Replaces every `old` by `new`.
pub fn patched(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let (mut out, mut rest) = (Vec::new(), bytes);
    while let Some(at) = rest.windows(old.len()).position(|window| window == old) {
        out.extend([&rest[..at], new].concat());
        rest = &rest[at + old.len()..];
    }
    assert!(!out.is_empty(), "nothing to patch");
    [&out, rest].concat()
}

pub fn locked_pdf() -> Vec<u8> {
    let key = "ab".repeat(32);
    let lock = format!("/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>/ID[<01><01>]/Root");
    patched(&pdf(&[set(HARBOUR, 700)], None), b"/Root", lock.as_bytes())
}
