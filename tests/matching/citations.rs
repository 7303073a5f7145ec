//! Citations that must hold, notes on a reference list, and what pasting leaves behind.

use corpusd::api::FlagKind;

use super::*;
use crate::support::Prose;

const COPIED: &str = "The failure of the herring shoals forced whole villages to abandon the coast and look for wages in the inland mills";

fn read(text: &str) -> api::Extraction {
    let scratch = Scratch::new();
    scratch.write("a.txt", text);
    scratch.ok(&["extract", "--json", "a.txt"]).one()
}

fn flagged(text: &str, kind: FlagKind) -> Vec<String> {
    let flags = read(text).flags.into_iter().filter(|flag| flag.kind() == kind);
    flags.flat_map(|flag| flag.spans).map(|span| slice(text, Some(span))).collect()
}

#[test]
fn each_style_gives_the_same_work_and_links_its_citation() {
    for (citation, entry) in [
        (
            "(Marsh & Ito, 2019, p. 4)",
            "Marsh, J. Q., & Ito, K. (2019). Silt and the northern ports. Journal of Tides, 4(2), 11-29.",
        ),
        (
            "(Marsh and Ito 2019)",
            "Marsh, J.Q. and Ito, K. (2019) 'Silt and the northern ports', Journal of Tides, 4(2), pp. 11-29.",
        ),
        (
            "(Marsh and Ito 14)",
            "Marsh, Jane, and Ken Ito. “Silt and the Northern Ports.” Journal of Tides, vol. 4, no. 2, 2019, pp. 11-29.",
        ),
        ("(Marsh and Ito 2019, 14)", "Marsh, Jane, and Ken Ito. 2019. Silt and the Northern Ports. Leeds: Quay Press."),
        ("[1]", "1. Marsh JQ, Ito K. Silt and the northern ports. J Tides. 2019;4(2):11-29."),
        ("[1]", "[1] J. Q. Marsh and K. Ito, “Silt and the northern ports,” J. Tides, vol. 4, no. 2, pp. 11-29, 2019."),
        ("(Marsh and Ito 14)", "Marsh J and Ito K, ‘Silt and the Northern Ports’ (2019) 4 Journal of Tides 11"),
        ("(Marsh 14)", "Jane Marsh & Ken Ito, Silt and the Northern Ports, 4 Journal of Tides 11, 11-29 (2019)."),
    ] {
        let others = "Quill, A. (2001). Buoys. Leeds: Quay Press.\n\nRowe, B. (2002). Gales. Leeds: Quay Press.";
        let text = format!("{COPIED} {citation}.\n\nBibliography\n\n{entry}\n\n{others}");
        let work = read(&text).works.into_iter().next().unwrap_or_default();
        let found = (work.authors.join(" "), work.year, work.title.to_lowercase(), work.citations.len());
        assert_eq!(found, ("Marsh Ito".into(), 2019, "silt and the northern ports".into(), 1), "{entry}");
    }
}

#[test]
fn an_invented_citation_credits_nothing() {
    let works = Prose::new(1).works(4);
    let (paper, source) = (Prose::new(2).paper(&works), format!("The quay was finished in 1842. {COPIED}."));
    let honest = compare(&format!("“{COPIED}” ({}, {}). {paper}", works[0].author, works[0].year), &source);
    assert_eq!((honest.similarity_unattributed, flags(&honest)), (0.0, vec![]));

    let text = format!("“{COPIED}” (Nobody, 2011). {paper}");
    let invented = compare(&text, &source);
    assert!(passages(&invented)[0].quoted && !passages(&invented)[0].cited);
    assert!(compare(&text.replace(['“', '”'], ""), &source).similarity_unattributed > 0.1);
    assert_eq!(flagged(&text, FlagKind::CitationNotListed), ["(Nobody, 2011)"]);
    for doubtful in ["(Nobody)", "(Nobody 14)", "(NBY 3)", "[99]", "in the new Constitution (1958)"] {
        let report = compare(&format!("“{COPIED}” {doubtful}. {paper}"), &source);
        assert!(!passages(&report)[0].cited, "{doubtful}");
    }
    let without_list = compare(&format!("“{COPIED}” (Nobody, 2011)."), &source);
    assert!(passages(&without_list)[0].cited);
}

#[test]
fn a_citation_that_was_copied_with_the_text_credits_nothing_whether_or_not_it_held_there() {
    let works = Prose::new(1).works(4);
    let listed = format!("({}, {})", works[0].author, works[0].year);
    for citation in [&listed, "(Nobody, 2011)", "under the new Constitution (1958)"] {
        let sentence = format!("{COPIED} {citation}.");
        let report = compare(&sentence, &format!("{sentence} {}", Prose::new(2).paper(&works)));
        assert!(!passages(&report)[0].cited, "{citation}");
    }
}

#[test]
fn uncited_works_and_future_years_are_noted() {
    let extra = "Zeller, P. (2098). Harbours to come. Leeds: Quay Press.";
    let text = format!("{}\n\n{extra}", Prose::new(2).paper(&Prose::new(1).works(4)));
    assert_eq!(flagged(&text, FlagKind::UncitedReferences), [extra]);
    assert_eq!(flagged(&text, FlagKind::FutureReferences), [extra]);
}

#[test]
fn paste_debris_is_flagged_unless_it_is_quoted() {
    let text = format!(
        "{COPIED}.[citation needed] As an AI language model, I cannot say. It fell :contentReference[oaicite:2]{{index=2}}."
    );
    let debris = flagged(&text, FlagKind::PasteDebris);
    assert!(debris.len() == 3 && debris[0] == "[citation needed]" && debris[2].contains("oaicite"), "{debris:?}");
    let about = format!("{COPIED}. The bot began with “As an AI language model, I cannot say”, which gave it away.");
    assert_eq!(flagged(&about, FlagKind::PasteDebris), [""; 0]);
}

#[test]
fn scraps_of_citations_in_any_order_break_nothing() {
    let scraps = "Marsh|,|.| J.|(|)|2019|[|]|1|; |et al.|&|“|”|'|\n|\n\n|References\n\n| v |p. 4|n.d.|van|—|é|²| |doi:10.1000/x|Id.|3.Doe|Press| and |:";
    let (scraps, mut rng, scratch) = (Vec::from_iter(scraps.split('|')), fastrand::Rng::with_seed(1), Scratch::new());
    let mut scrap = || format!("{}{}", scraps[rng.usize(..scraps.len())], if rng.bool() { " " } else { "" });
    scratch.write("a.txt", String::from_iter((0..30_000).map(|_| scrap())));
    let read: api::Extraction = scratch.ok(&["extract", "--json", "a.txt"]).one();
    let length = read.text.chars().count() as u32;
    let mut spans = read.works.iter().flat_map(|work| work.span.iter().chain(&work.citations));
    assert!(!read.works.is_empty() && spans.all(|span| span.start <= span.end && span.end <= length));
    scratch.ok(&["compare", "--json", "a.txt", "a.txt"]);
}
