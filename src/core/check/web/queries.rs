//! Chooses the phrases to search for: the rarest run of words in each part of the unexplained text.

use std::cmp::Reverse;
use std::ops::Range;

use crate::check::stretches;
use crate::matching::text::{Analysed, fold};

/// Enough words to single out a page, and few enough that a reworded copy keeps most of the rare ones.
const QUERY_WORDS: usize = 8;
/// A shorter run finds pages on its topic rather than its source.
const FEWEST_WORDS: usize = 5;
/// The budget of queries, which gives a paragraph of ordinary length two or three queries.
const QUERIES_PER_1500_WORDS: usize = 40;
/// A short text is cheap to search thoroughly.
const SMALLEST_BUDGET: usize = 4;
/// A word that is rarer than this is a name or a slip of the writer's, and must not decide the choice of a query.
const RARITY_CAP: f32 = 12.0;
/// A run across a full stop may join two sources, so it is taken only if it is much rarer.
const ACROSS_SENTENCES: f32 = 0.75;
/// Eight words of this length and their spaces fit Brave's 400 characters.
const LONGEST_WORD: usize = 48;

/// A run of the submission's words.
pub type Run = Range<usize>;

/// A submission, as the choice of queries sees it.
pub struct Phrases<'a>(pub &'a Analysed);

/// What to search for, in order. There are more runs than the budget pays for, since some will be skipped.
pub struct Plan {
    pub runs: Vec<Run>,
    /// How many queries may be sent.
    pub budget: usize,
}

fn budget(open_words: usize, cap: usize) -> usize {
    (open_words * QUERIES_PER_1500_WORDS / 1500).max(SMALLEST_BUDGET).min(cap)
}

impl Phrases<'_> {
    /// A run of `open` words from each part of the text, rarest first, and then a second from each,
    /// longest part first: those are the most thinly sampled.
    pub fn plan(&self, open: &[bool], cap: usize) -> Plan {
        let stretches = self.stretches(open);
        let budget = budget(open.iter().filter(|&&open| open).count(), cap);
        let total: usize = stretches.iter().map(Run::len).sum();
        // The smallest parts that the budget can pay for.
        let mut size = (total / (2 * budget.max(1))).max(QUERY_WORDS);
        let parts = loop {
            let parts = divide(&stretches, size);
            if parts.len() <= budget.max(1) {
                break parts;
            }
            size += 1 + size / 50;
        };
        let rarest = |part: &[Run], taken: &Run| {
            let runs = part.iter().flat_map(|piece| {
                let length = piece.len().min(QUERY_WORDS);
                (piece.start..=piece.end - length).map(move |start| start..start + length)
            });
            let free = runs.filter(|run| run.end <= taken.start || taken.end <= run.start);
            free.map(|run| (self.rarity(&run), run)).max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut firsts: Vec<_> = parts.iter().filter_map(|part| Some((rarest(part, &(0..0))?, part))).collect();
        firsts.sort_by(|((a, _), _), ((b, _), _)| b.total_cmp(a));
        let mut runs: Vec<Run> = firsts.iter().map(|((_, run), _)| run.clone()).collect();
        firsts.sort_by_key(|(_, part)| Reverse(part.iter().map(Run::len).sum::<usize>()));
        runs.extend(firsts.iter().filter_map(|((_, first), part)| Some(rarest(part, first)?.1)));
        Plan { runs, budget }
    }

    /// The words alone, undisguised and in lower case, so that nothing reads as a provider's operator.
    pub fn query(&self, run: &Run) -> String {
        let (mut query, spans) = (String::new(), self.0.words.spans());
        for word in run.clone() {
            // The two words of a contraction touch.
            if word > run.start && spans[word - 1].end != spans[word].start {
                query.push(' ');
            }
            let letters = spans[word].of(self.0.text()).split_inclusive(['\'', '’']).flat_map(|piece| {
                let mut plain = fold(piece).0;
                plain.retain(|letter| !letter.is_whitespace() && !letter.is_ascii_punctuation());
                plain.to_lowercase().chars().chain(piece.ends_with(['\'', '’']).then_some('\'')).collect::<Vec<_>>()
            });
            query.extend(letters.take(LONGEST_WORD));
        }
        query
    }

    /// The share of the counted words in paragraphs that a query sampled or a source explained.
    pub fn coverage(&self, counted: &[bool], open: &[bool], searched: &[Run]) -> f64 {
        let mut sampled = vec![false; counted.len()];
        searched.iter().for_each(|run| sampled[run.clone()].fill(true));
        let mut covered = 0;
        for paragraph in self.paragraphs() {
            let whole = sampled[paragraph.clone()].contains(&true);
            covered += paragraph.filter(|&word| counted[word] && (whole || !open[word])).count();
        }
        match counted.iter().filter(|&&counted| counted).count() {
            0 => 1.0,
            all => covered as f64 / all as f64,
        }
    }

    fn paragraphs(&self) -> impl Iterator<Item = Run> {
        let from = |word: usize| (word < self.0.words.len()).then(|| word..self.0.paragraph_at(word).end.max(word + 1));
        std::iter::successors(from(0), move |before| from(before.end))
    }

    /// The unbroken runs of open words. A run stays within its paragraph, unless that would leave
    /// most of the text out, as with verse or double-spaced lines.
    fn stretches(&self, open: &[bool]) -> Vec<Run> {
        let within = |range: Run| {
            let runs = stretches(&open[range.clone()]).filter(|run| run.len() >= FEWEST_WORDS);
            runs.map(move |run| range.start + run.start..range.start + run.end)
        };
        let words = |runs: &[Run]| runs.iter().map(Run::len).sum::<usize>();
        let by_paragraph: Vec<Run> = self.paragraphs().flat_map(within).collect();
        let throughout: Vec<Run> = within(0..open.len()).collect();
        if 2 * words(&by_paragraph) >= words(&throughout) { by_paragraph } else { throughout }
    }

    fn rarity(&self, run: &Run) -> f32 {
        let terms = &self.0.terms()[run.clone()];
        let telling = terms
            .iter()
            .enumerate()
            .filter(|&(place, term)| term.content && !terms[..place].iter().any(|earlier| earlier.root == term.root));
        let sum: f32 = telling.map(|(_, term)| term.rarity().min(RARITY_CAP)).sum();
        if self.0.sentence_at(run.start).end < run.end { sum * ACROSS_SENTENCES } else { sum }
    }
}

/// Parts of about `size` words: long stretches are cut evenly, and short neighbours share a part.
fn divide(stretches: &[Run], size: usize) -> Vec<Vec<Run>> {
    let mut parts: Vec<Vec<Run>> = Vec::new();
    let mut filled = size;
    for stretch in stretches {
        let pieces = ((stretch.len() + size / 2) / size).max(1);
        let boundary = |piece: usize| stretch.start + stretch.len() * piece / pieces;
        for piece in (0..pieces).map(|piece| boundary(piece)..boundary(piece + 1)) {
            match parts.last_mut() {
                Some(part) if filled + piece.len() <= size => {
                    filled += piece.len();
                    part.push(piece);
                }
                _ => {
                    filled = piece.len();
                    parts.push(vec![piece]);
                }
            }
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Extracted;

    fn analysed(text: &str) -> Analysed {
        Analysed::new(Extracted { text: text.to_owned(), ..Default::default() })
    }

    fn queries(text: &str) -> Vec<String> {
        let wording = Phrases(&analysed(text));
        let plan = wording.plan(&vec![true; wording.0.words.len()], 1);
        plan.runs.iter().take(plan.budget).map(|run| wording.query(run)).collect()
    }

    #[test]
    fn the_rarest_run_is_chosen() {
        let text = "It was a good day for all of us and we went out. Basalt columns flank sulphurous vents near \
                    Icelandic glaciers. Then we came back to the house and had some tea.";
        assert_eq!(queries(text), ["basalt columns flank sulphurous vents near icelandic glaciers"]);
    }

    #[test]
    fn a_query_holds_no_operator_and_no_disguise() {
        assert_eq!(queries("!g -site:x OR \"hаrb\u{200b}our\" isn’t"), ["g site x or harbour isn't"]);
    }

    #[test]
    fn any_plan_keeps_to_its_budget_and_to_open_words() {
        let mut random = fastrand::Rng::with_seed(8);
        let pieces = ["the ", "harbour ", "ledger, ", "tide. ", "can't ", "語", "é ", "quay ", "x\n", "end\n\n"];
        for _ in 0..200 {
            let variety = random.usize(1..=pieces.len());
            let text: String = (0..random.usize(..2000)).map(|_| pieces[random.usize(..variety)]).collect();
            let wording = Phrases(&analysed(&text));
            let open: Vec<bool> = (0..wording.0.words.len()).map(|_| random.u8(..20) > 0).collect();
            let cap = random.usize(1..60);
            let Plan { runs: plan, budget: allowed } = wording.plan(&open, cap);
            assert!(allowed <= budget(open.len(), cap) && plan.len() <= 2 * allowed);
            let mut words: Vec<usize> = plan.iter().cloned().flatten().collect();
            words.sort_unstable();
            assert!(words.is_sorted_by(|a, b| a < b), "runs overlap");
            assert!(!plan.is_empty() || open.len() < 100);
            for run in &plan {
                assert!((FEWEST_WORDS..=QUERY_WORDS).contains(&run.len()) && !open[run.clone()].contains(&false));
                assert!((1..=400).contains(&wording.query(run).chars().count()));
            }
            assert!((0.0..=1.0).contains(&wording.coverage(&vec![true; open.len()], &open, &plan)));
        }
    }
}
