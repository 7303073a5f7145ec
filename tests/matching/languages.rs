//! Translations, and texts in other languages than English.

use corpusd::api::{MatchKind, Outcome};

use super::*;
use crate::support::RUSSIAN;

const ENGLISH: &str = include_str!("../../corpus-samples/archive/1041/final.txt");
const GERMAN: &str = include_str!("../../corpus-samples/submissions/translated.txt");
const SPANISH: &str = "Las ciudades son más cálidas que el campo que las rodea, y la diferencia es mayor en las noches \
    tranquilas de verano. El asfalto y el ladrillo absorben la luz del sol durante el día y la liberan lentamente \
    después del anochecer, de modo que un barrio abarrotado puede permanecer varios grados más caliente que las \
    granjas situadas más allá de la carretera. Los residentes de los pisos altos lo notan primero, porque sus \
    dormitorios nunca se enfrían lo suficiente para dormir bien.";
const POLISH: &str = "Zarząd portu dwukrotnie pogłębiał zimą północny kanał, ponieważ muł z rzeki sprawił, że podejście \
    stało się zbyt płytkie dla statków ze zbożem czekających przed falochronem przez wiele tygodni. Rybacy narzekali \
    na hałas, ale kupcy byli zadowoleni, że towary znowu docierają na czas.";

#[test]
fn a_translation_is_found_in_either_direction_with_its_words_linked() {
    for (foreign, code) in [(GERMAN, "deu"), (SPANISH, "spa"), (RUSSIAN, "rus")] {
        for (submission, source, codes) in [(foreign, ENGLISH, (code, "eng")), (ENGLISH, foreign, ("eng", code))] {
            let report = check(&archive(&[("1/a.txt", source)]), submission, &[]);
            assert_eq!(paths(&report), ["1/a.txt"], "{codes:?}");
            let passage = passages(&report)[0];
            assert_eq!(passage.kind(), MatchKind::Translated);
            assert_eq!((passage.submission_language.as_str(), passage.source_language.as_str()), codes);
            assert!(passage.sentences.iter().map(|pair| pair.word_links.len()).sum::<usize>() >= 10);
            assert_eq!(report.languages[0].code, codes.0);
        }
    }
    let report = compare(GERMAN, ENGLISH);
    let links = passages(&report).into_iter().flat_map(|passage| &passage.sentences).flat_map(|pair| &pair.word_links);
    let pairs: Vec<_> = links.map(|link| (slice(GERMAN, link.submission), slice(ENGLISH, link.source))).collect();
    assert!(pairs.contains(&("Blättern".into(), "leaves".into())), "{pairs:?}");
    assert!(!matched(&report, GERMAN).concat().contains("Parkplatz"), "the writer's own paragraph is not marked");
}

#[test]
fn names_and_numbers_alone_make_no_finding() {
    let english = "The minutes list Okonkwo, Brandvold, Szabados, Teixeira and Lindqvist as absent on 14 March 1987, \
        when Halvorsen, Mbeki and Quispe voted to sell the Tromsdal orchard for 48,200 crowns to the Vasquez family.";
    let german = "Wer die Bilder von Okonkwo, Brandvold, Szabados, Teixeira und Lindqvist am 14. März 1987 gesehen hat, \
        wird auch Halvorsen, Mbeki und Quispe mögen, deren Lieder in Tromsdal schon 48.200 Hörer und sogar Vasquez \
        zum Tanzen brachten.";
    assert_eq!(compare(german, english).outcome(), Outcome::NoMatches);
}

#[test]
fn honest_texts_in_one_language_are_not_accused() {
    let other = "Die Hafenbehörde ließ die nördliche Fahrrinne im Winter zweimal ausbaggern, weil der Schlick aus dem \
        Fluss die Zufahrt zu flach gemacht hatte. Am Ende wurde darüber gestritten, ob die Gemeinden das Geld haben, \
        um sich während der nächsten drei Jahre auch um die Mole zu kümmern, aber eine Entscheidung gibt es nicht.";
    assert_eq!(compare(other, GERMAN).outcome(), Outcome::NoMatches);
}

#[test]
fn a_report_says_which_languages_were_covered() {
    let report = compare(&format!("{ENGLISH}\n\n{POLISH}"), POLISH);
    let languages: Vec<_> = report.languages.iter().map(|known| (known.code.as_str(), known.covered)).collect();
    assert_eq!(languages, [("eng", true), ("pol", false)]);
    assert_eq!(passages(&report)[0].kind(), MatchKind::Verbatim);
}

#[test]
fn foreign_sentences_within_an_english_paragraph_are_read_in_their_language() {
    let own = "My uncle kept a boat on the canal, and every spring he would scrape it down and paint it again.";
    let report = compare(&format!("{own} {SPANISH} {own}"), ENGLISH);
    assert_eq!(passages(&report)[0].kind(), MatchKind::Translated);
    assert_eq!(report.languages.iter().map(|known| known.code.as_str()).collect::<Vec<_>>(), ["spa", "eng"]);

    let quotation = SPANISH.split_inclusive('.').next().unwrap();
    let essay = format!("{own} As he was so fond of saying to all of us: \"{quotation}\" {own}");
    let report = compare(&essay, SPANISH);
    let passage = passages(&report)[0];
    assert_eq!((passage.kind(), passage.quoted), (MatchKind::Verbatim, true));
    assert_eq!(report.words.unwrap().matched as usize, quotation.split(' ').count());
}

#[test]
fn a_list_of_names_in_its_usual_order_is_no_finding_in_any_language() {
    let names = "Abel Okonkwo, Runa Brandvold, Imre Szabados, Rui Teixeira, Nils Lindqvist, Tove Halvorsen";
    let source = format!("The talks on grain failed. {names} and Ana Quispe could not agree on a subsidy.");
    for essay in [
        format!(
            "El museo abrió ayer una sala nueva. Allí se pueden ver las figuras de {names} y Ana Quispe, todas de cera."
        ),
        format!("The museum has a new room with wax figures of {names} and Ana Quispe, all made by hand."),
    ] {
        assert_eq!(compare(&essay, &source).outcome(), Outcome::NoMatches, "{essay}");
    }
}

#[test]
fn without_a_table_only_copies_and_close_edits_count() {
    let edited = POLISH.replace("dwukrotnie", "trzykrotnie").replace("płytkie", "wąskie").replace("tygodni", "dni");
    assert_eq!(compare(&edited, POLISH).outcome(), Outcome::Matches);
    let alike = "Zarząd szkoły często zamykał zimą stary basen, ponieważ mróz z gór sprawił, że ogrzewanie stało się zbyt \
        drogie dla gminy ze wschodu żyjącej skromnie przez wiele lat. Uczniowie czekali na wiosnę, ale rodzice byli pewni, \
        że lekcje wkrótce wrócą na plan.";
    assert_eq!(compare(alike, POLISH).outcome(), Outcome::NoMatches);
}

#[test]
fn a_chance_likeness_beside_a_foreign_quotation_does_not_make_it_a_translation() {
    let quotation = SPANISH.split_inclusive('.').next().unwrap();
    let essay = format!("She had seen that the asphalt and the brick were there all day, as he wrote: \"{quotation}\"");
    let report = compare(&essay, SPANISH);
    assert_eq!(passages(&report).iter().map(|passage| passage.kind()).collect::<Vec<_>>(), [MatchKind::Verbatim]);
}
