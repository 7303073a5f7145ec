//! Says which of the files that a document only names were not checked.

use super::builder::{Builder, Link};
use super::{encoding, refusal};

/// With fewer words than this for each linked picture, the pictures may be the document.
const WORDS_PER_PICTURE: usize = 100;
/// A longer text is the document, however many icons its page links to.
const ENOUGH_WORDS: usize = 300;

/// `siblings` are the paths in the archive that the document came in. Each of those is checked by itself.
pub fn note_absent(out: &mut Builder, siblings: &[String]) {
    let (mut text, mut pictures) = (None, Vec::new());
    for link in std::mem::take(&mut out.links) {
        match link {
            Link::Text(path) if text.is_none() && !is_among(&path, siblings) => text = Some(path),
            Link::Picture(path) if pictures.len() * WORDS_PER_PICTURE < ENOUGH_WORDS && !is_among(&path, siblings) => {
                pictures.push(path)
            }
            _ => {}
        }
    }
    let is_little = out.text().split_whitespace().nth(pictures.len() * WORDS_PER_PICTURE).is_none();
    for path in text.iter().chain(pictures.first().filter(|_| is_little)) {
        out.part_not_read(path, &refusal::not_sent());
    }
}

/// A link starts from a folder that is not known here, and LaTeX leaves out the extension.
fn is_among(link: &str, siblings: &[String]) -> bool {
    let link = encoding::unescaped(link.trim().trim_matches('"')).replace('\\', "/");
    let link = link.trim_start_matches(['.', '/']);
    let is_named = |path: &str| path.strip_suffix(link).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
    siblings.iter().any(|path| is_named(path) || path.rsplit_once('.').is_some_and(|(stem, _)| is_named(stem)))
}
