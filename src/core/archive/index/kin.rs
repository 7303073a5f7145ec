//! Tells how rare each clue is among a submission's kin: the texts that are most like it as a whole.
//!
//! Among a million texts, a word that a thousand essays on one subject all use looks rare. Those essays would then
//! outrank the source of a reworded paragraph.

use super::lookup::{Clue, Holders};
use crate::model::parallel;

/// The kin are about this many texts, which share the most word pairs with the submission.
const KIN: usize = 300;
/// This many of them may hold a clue because they are its sources.
const SOURCES: usize = 12;
/// A clue that all the kin hold is as rare as one that a text in this many does.
const TEXTS_A_KIN: usize = 10;

/// For each clue, the most that its rarity can be, in nats.
pub(super) fn rarities(segments: &[Holders], clues: &[Clue]) -> Vec<f32> {
    let counted = parallel::map(segments, |own| {
        let (mut pairs, mut texts_with) = (vec![0_u8; own.segment.reader.max_doc() as usize], [0; 256]);
        for clue in (0..clues.len()).filter(|&clue| matches!(clues[clue], Clue::Pair(_))) {
            own.of(clue).iter().for_each(|&doc| pairs[doc as usize] = pairs[doc as usize].saturating_add(1));
        }
        pairs.iter().filter(|&&count| count > 0).for_each(|&count| texts_with[usize::from(count)] += 1);
        (pairs, texts_with)
    });
    let (mut fewest_pairs, mut kin) = (256, 0);
    while kin < KIN && fewest_pairs > 1 {
        fewest_pairs -= 1;
        kin += counted.iter().map(|(_, texts_with)| texts_with[fewest_pairs]).sum::<usize>();
    }
    let held = parallel::map(segments.iter().zip(&counted), |(own, (pairs, _))| {
        let is_kin = |&&doc: &&u32| usize::from(pairs[doc as usize]) >= fewest_pairs;
        Vec::from_iter((0..clues.len()).map(|clue| own.of(clue).iter().filter(is_kin).count()))
    });
    let rarity = |clue: usize| match held.iter().map(|own| own[clue]).sum::<usize>().saturating_sub(SOURCES) {
        0 => f32::INFINITY,
        holders => ((TEXTS_A_KIN * kin) as f32 / holders as f32).ln(),
    };
    (0..clues.len()).map(rarity).collect()
}

#[cfg(test)]
mod tests {
    use super::super::{Index, Indexable, Load, Recipe, SCHEMA_VERSION};
    use crate::config::MatchSettings;
    use crate::matching::text::Words;
    use crate::model::{Extracted, Task, TextId};

    #[test]
    fn in_a_large_archive_a_source_outranks_the_essays_that_share_only_the_subject() {
        let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
        let recipe = Recipe::new(SCHEMA_VERSION, &MatchSettings::default()).unwrap();
        let index = Index::create(folder.path(), recipe).unwrap();
        let mut writer = index.writer(Load::Bulk).unwrap();
        let read = |text: String| Indexable::of(&Extracted { text, ..Default::default() });
        let subject = Vec::from_iter((1000..1100).map(|number| format!("the {number} ")));
        let (source, filler) = ("walrus tusk carving guild ", read("it was so ".repeat(40)));
        writer.add(index.entry(TextId(0), &read(source.to_owned()))).unwrap();
        for id in 1..=400 {
            let essay = subject.iter().filter(|_| rng.f32() < 0.8).cloned().collect();
            writer.add(index.entry(TextId(id), &read(essay))).unwrap();
        }
        (401..70_000).for_each(|id| writer.add(index.entry(TextId(id), &filler)).unwrap());
        writer.commit("").and_then(|()| index.reload()).unwrap();
        let submission = Words::of_text(&format!("{source}{}", subject.concat()));
        let rank = |is_library| {
            let regions = index.snapshot().rewrite_candidates(&submission, is_library, &Task::default()).unwrap();
            regions[0].iter().position(|candidate| candidate.text == TextId(0)).unwrap()
        };
        assert!(rank(false) == 0 && rank(true) > 100, "{} and {}", rank(false), rank(true));
    }
}
