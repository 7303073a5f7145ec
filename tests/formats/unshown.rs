//! Copies in the places and the forms that a reader could pass over.

use corpusd::api::{FlagKind, Outcome};

use super::samples::{HARBOUR, ORCHARD, docx, paragraph, wrap};
use super::{compare, has_flag, words};
use crate::support::{Scratch, zip};

#[track_caller]
fn assert_matched(name: &str, file: impl AsRef<[u8]>) {
    let matched = compare(name, file, HARBOUR).words.unwrap().matched as usize;
    assert!(10 * matched >= 9 * words(HARBOUR).len(), "{matched}");
}

#[test]
fn latex_gives_the_abstract_of_its_preamble_and_names_a_file_that_it_lacks() {
    let paper = |front: &str, body: &str| {
        format!("\\documentclass{{x}}{front}\\begin{{document}}{ORCHARD}{body}\\end{{document}}")
    };
    assert_matched("a.tex", paper(&format!("\\abstract{{{HARBOUR}}}"), ""));
    assert_eq!(compare("a.tex", paper("\\input{macros}", ""), HARBOUR).outcome(), Outcome::NoMatches);
    let main = paper("", "\\input{chapter}");
    let report = compare("a.tex", &main, HARBOUR);
    assert!(report.outcome() == Outcome::Incomplete && report.flags[0].explanation.starts_with("chapter"));

    let scratch = Scratch::new();
    scratch.write("all.zip", zip(&[("main.tex", main.as_bytes()), ("chapter.tex", HARBOUR.as_bytes())]));
    let members: Vec<corpusd::api::Extraction> = scratch.ok(&["extract", "all.zip", "--json"]).lines();
    assert!(members.len() == 2 && members.iter().all(|member| member.flags.is_empty()));
}

#[test]
fn the_plain_version_of_a_message_is_read_when_it_says_something_else() {
    let message = |plain: &str| {
        format!(
            "{}From: w1@example.org\nContent-Type: multipart/alternative; boundary=b\n\n--b\nContent-Type: text/plain\n\n\
             {plain}\n--b\nContent-Type: text/html\n\n<p>{ORCHARD}</p>\n--b--\n",
            "X-Relay: a long way round\n".repeat(300)
        )
    };
    assert_matched("a.eml", message(HARBOUR));
    assert_eq!(compare("a.eml", message(ORCHARD), HARBOUR).words.unwrap().total as usize, words(ORCHARD).len());
}

#[test]
fn prose_that_runs_through_short_cells_counts() {
    let row = |line: &String| format!("<w:tr><w:tc>{}</w:tc></w:tr>", paragraph("", &line.to_lowercase()));
    assert_matched(
        "a.docx",
        docx(&format!("<w:tbl>{}</w:tbl>", wrap(HARBOUR, 45).iter().map(row).collect::<String>()), &[]),
    );
}

#[test]
fn halved_words_and_small_capitals_are_matched_and_words_spelt_backwards_are_not_clean() {
    let each_word =
        |change: fn(&str) -> String| words(HARBOUR).iter().map(|word| change(word)).collect::<Vec<_>>().join(" ");
    let halved = each_word(|word| {
        if word.len() < 3 {
            word.to_owned()
        } else {
            format!("{} {}", &word[..word.len() / 2], &word[word.len() / 2..])
        }
    });
    let report = compare("a.txt", &halved, HARBOUR);
    assert!(report.similarity > 0.7 && has_flag(&report, FlagKind::AlteredSpacing), "{}", report.similarity);

    let small = each_word(|word| {
        let capital = |c: char| "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀsᴛᴜᴠᴡxʏᴢ".chars().nth((c as usize).wrapping_sub(97)).unwrap_or(c);
        word.to_lowercase().chars().map(capital).collect()
    });
    assert_matched("a.txt", &small);
    assert!(has_flag(&compare("a.txt", &small, HARBOUR), FlagKind::Homoglyphs));
    assert_eq!(
        compare("a.txt", each_word(|word| word.chars().rev().collect()), HARBOUR).outcome(),
        Outcome::Incomplete
    );
}

#[test]
fn long_titles_in_notes_are_references() {
    let notes = "Notes\n\n1. Regulation (EU) 2099/1 on the protection of inland waters with regard to the dumping of \
        farm waste and on the free movement of small craft [2099] OJ L1/1.\n\n2. A. Writer, Bread, salt and marriage in \
        early modern ports and colonial possessions (London, 1977), p. 4.\n\n3. Convention for the Protection of \
        Migratory Birds and Wetland Habitats in Northern Europe (as amended) art 8.\n";
    let report = compare("a.txt", format!("{ORCHARD}\n\n{notes}"), &format!("{HARBOUR}\n\n{notes}"));
    assert_eq!(report.outcome(), Outcome::NoMatches);
}
