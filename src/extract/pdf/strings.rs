//! Decodes the strings of a PDF that are not page content.

pub fn text_string(bytes: &[u8]) -> String {
    let decode = |bytes: &[u8]| lopdf::decode_text_string(&lopdf::Object::string_literal(bytes)).unwrap_or_default();
    if bytes.starts_with(b"\xfe\xff") || bytes.starts_with(b"\xef\xbb\xbf") {
        return decode(bytes).replace('\u{feff}', "");
    }
    // The decoder of PDF's own encoding drops line breaks and tabs, which would join words.
    bytes.split(|byte| b"\n\r\t".contains(byte)).map(decode).collect::<Vec<_>>().join(" ")
}
