//! The samples show what the README says that they show.

use corpusd::api::{MatchKind, Outcome};

use super::*;
use crate::support::Scratch;

#[test]
fn the_samples_are_a_copy_a_paraphrase_and_a_clean_text() {
    let (scratch, samples) = (Scratch::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/corpus-samples"));
    let check = |name: &str| {
        scratch.check(&[&format!("{samples}/submissions/{name}"), "--archive", &format!("{samples}/archive")])
    };
    let kinds = |report: &api::Report| passages(report).iter().map(|passage| passage.kind()).collect::<Vec<_>>();

    let copied = check("copied.txt");
    assert_eq!(
        (paths(&copied), kinds(&copied)),
        (vec!["1043/article.pdf", "1041/final.txt"], vec![MatchKind::Verbatim; 2])
    );
    let paraphrased = check("paraphrased.docx");
    assert_eq!((paths(&paraphrased), kinds(&paraphrased)), (vec!["1042/final.docx"], vec![MatchKind::Paraphrased]));
    assert_eq!(check("clean.md").outcome(), Outcome::NoMatches);
}
