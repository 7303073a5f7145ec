//! Fresh prose around another order's references.

use super::*;
use crate::support::{Prose, Work};

fn works() -> Vec<Work> {
    Prose::new(1).works(12)
}

/// Eleven of the works, cited in the same order by number, and listed in Vancouver style.
fn restyled() -> String {
    let (mut prose, works) = (Prose::new(3), works());
    let body = (1..=11).map(|number| format!("{} [{number}].", prose.sentence().replace('.', "")));
    let entry =
        |(Work { author, year, title }, number)| format!("{number}. {author} J. {title}. J Tides. {year};4(2):11-29.");
    let list = works.into_iter().rev().zip(1..=11).map(entry);
    format!("{}\n\nReferences\n\n{}", Vec::from_iter(body).join(" "), Vec::from_iter(list).join("\n\n"))
}

fn leads(report: &api::Report) -> Vec<&str> {
    let own = report.leads.iter().filter(|lead| lead.kind() == api::LeadKind::References);
    own.map(|lead| lead.document.as_ref().unwrap().path.as_str()).collect()
}

#[test]
fn a_restyled_list_is_a_lead_and_not_in_the_score() {
    let paper = Prose::new(2).paper(&works());
    let scratch = archive(&[("1/a.txt", &paper), ("2/b.txt", &Prose::new(4).paper(&Prose::new(5).works(12)))]);
    let report = check(&scratch, &restyled(), &["--html", "all.html"]);
    assert_eq!((leads(&report), report.similarity), (vec!["1/a.txt"], 0.0));
    let lead = &report.leads[0];
    assert!(lead.explanation.contains("11 of its 12 references, 11 in the same order"), "{}", lead.explanation);
    assert_eq!(slice(&paper, lead.references[0].source), lead.references[0].source_text);
    assert!(scratch.read("all.html").contains(&lead.references[0].source_text));

    check(&scratch, &restyled(), &["--html", "writer.html", "--for-writer"]);
    assert!(!scratch.read("writer.html").contains("1/a.txt"));
    assert_eq!(leads(&check(&scratch, &restyled(), &["--order", "1"])), [""; 0]);
    assert_eq!(leads(&compare(&restyled(), &paper)), ["source.txt"]);
}

#[test]
fn set_readings_count_for_nothing() {
    let papers =
        Vec::from_iter((1..=5).map(|order| (format!("{order}/a.txt"), Prose::new(10 + order).paper(&works()))));
    let scratch = archive(&Vec::from_iter(papers.iter().map(|(path, text)| (path.as_str(), text.as_str()))));
    assert_eq!(leads(&check(&scratch, &restyled(), &[])), [""; 0]);
}

#[test]
fn works_that_the_order_was_told_to_read_count_for_nothing() {
    let scratch = archive(&[("1/a.txt", &Prose::new(2).paper(&works()))]);
    let names = Vec::from_iter(works().iter().map(|work| format!("{} ({})", work.author, work.year)));
    scratch.write("given/7/notes.txt", format!("Before you write, please read {}.", names.join(", ")));
    assert_eq!(leads(&check(&scratch, &restyled(), &["--template", "given/7/notes.txt"])), [""; 0]);
    scratch.ok(&["ingest", "given", "--role", "material"]);
    assert_eq!(leads(&check(&scratch, &restyled(), &["--order", "7"])), [""; 0]);
    assert_eq!(leads(&check(&scratch, &restyled(), &["--order", "8"])), ["1/a.txt"]);
}

#[test]
fn a_list_of_five_thousand_is_read_whole() {
    let works = Prose::new(1).works(5_000);
    let scratch = archive(&[("1/a.txt", &Prose::new(2).paper(&works))]);
    let report = check(&scratch, &Prose::new(3).paper(&works), &[]);
    let lead = report.leads.iter().find(|lead| lead.kind() == api::LeadKind::References).unwrap();
    assert!(
        lead.explanation.contains("of its 5,000 references") && lead.references.len() == 50,
        "{}",
        lead.explanation
    );
}
