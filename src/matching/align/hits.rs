//! Finds every pair of words, one in each text, of which one may stand for the other.
//!
//! One rule values equal words, synonyms and looser neighbours: a pair is as surprising as it is to meet, in a
//! given place, any word that is at least as near to the source's word as the submission's is.

use super::postings::Class;
use super::shared::{CHANCES, Shared};
use super::tuning::*;

/// The hits allowed for each word of the two texts. Beyond that the commonest roots are left out.
const HITS_A_WORD: usize = 8;
/// Short texts are allowed this many in any case.
const FEWEST_HITS_ALLOWED: usize = 50_000;

#[derive(Clone, Copy)]
pub struct Hit {
    pub here: u32,
    pub there: u32,
    pub gain: f32,
}

/// A root of the submission that may stand for a root of the source.
struct Relative<'a> {
    places: &'a [u32],
    gain: f32,
    /// How many pairs of words the two roots make.
    hits: usize,
}

/// The hits on words that are not `taken`, in the source's order.
pub fn find(shared: &Shared, taken: &[bool]) -> Vec<Hit> {
    let (a, b) = (shared.submission.text.terms(), shared.source.terms());
    let (mut relatives, mut starts) = (Vec::new(), vec![0]);
    touch_neighbours(shared);
    for class in 0..shared.roots_there.classes() as Class {
        add_relatives(shared, class, &mut relatives);
        starts.push(relatives.len());
    }
    let most = most_hits_a_pair(shared, &relatives);
    let same_function_word =
        |here: usize, there: usize| a.get(here).zip(b.get(there)).is_some_and(|(x, y)| x.word == y.word && !x.content);
    let is_open =
        |here: &&u32| !taken[**here as usize - shared.focus.start] && !shared.submission.formulaic[**here as usize];
    let mut hits = Vec::with_capacity(4 * relatives.len());
    for &(class, there) in &shared.roots_there.words {
        for relative in relatives[starts[class as usize]..starts[class as usize + 1]].iter().filter(|r| r.hits <= most)
        {
            for &here in relative.places.iter().filter(is_open) {
                let (i, j) = (here as usize, there as usize);
                let beside = u8::from(same_function_word(i.wrapping_sub(1), j.wrapping_sub(1)))
                    + u8::from(same_function_word(i + 1, j + 1));
                hits.push(Hit { here, there, gain: relative.gain + BESIDE_GAIN * f32::from(beside) });
            }
        }
    }
    hits
}

/// Brings the lists of the source's roots into the processor's cache. Such reads overlap, where scanning waits for each.
fn touch_neighbours(shared: &Shared) {
    let (roots, terms) = (shared.roots_there, shared.source.terms());
    let terms = (0..roots.classes() as Class).map(|class| &terms[roots.places(class)[0] as usize]);
    let Some(list) =
        shared.rows_here.first().and_then(|rows| terms.clone().next()?.language.neighbours_in(rows.language))
    else {
        return;
    };
    let ends =
        terms.map(|term| list.of(term.row).take(MOST_NEIGHBOURS)).map(|mut near| (near.next(), near.next_back()));
    std::hint::black_box(ends.filter(|(first, last)| first == last).count());
}

fn add_relatives<'a>(shared: &'a Shared, class: Class, relatives: &mut Vec<Relative<'a>>) {
    let (theres, chances) = (shared.roots_there.places(class), &*CHANCES);
    let term = &shared.source.terms()[theres[0] as usize];
    let mut add = |root: u32, chance: f32, cost: f32| {
        let places = shared.roots_here.class(root).map_or(&[][..], |class| shared.places_here(class));
        if !places.is_empty() {
            let gain = shared.surprise(chance, places.len(), theres.len()) - cost;
            let least = if root == term.root { 0.0 } else { LEAST_GAIN };
            relatives.extend((gain > least).then_some(Relative { places, gain, hits: places.len() * theres.len() }));
        }
    };
    let own_chance = chances[usize::from(term.tenths())];
    add(term.root, own_chance, PLACE_COST);
    for rows in shared.rows_here.iter() {
        let Some((list, table)) = term.language.neighbours_in(rows.language).zip(rows.language.table()) else {
            continue;
        };
        let (mut chance, cost) = match rows.language == term.language {
            true => (own_chance, PLACE_COST + NEIGHBOUR_COST),
            // No word of a translation is equal, so none pays for not being so.
            false => (0.0, PLACE_COST),
        };
        // The chances are summed only as far as a neighbour that the submission has.
        let (near, mut summed) = (list.of(term.row).take(MOST_NEIGHBOURS), 0);
        for (place, row) in near.clone().enumerate().filter(|&(_, row)| rows.has(row) && table.root(row) != term.root) {
            let passed = near.clone().take(place + 1).skip(std::mem::replace(&mut summed, place + 1));
            chance = passed.fold(chance, |sum, row| sum + chances[usize::from(table.rarity(row))]);
            add(table.root(row), chance, cost);
        }
    }
}

/// The number of hits above which a pair of roots is left out, so that all hits stay within their allowance.
fn most_hits_a_pair(shared: &Shared, relatives: &[Relative]) -> usize {
    let mut allowed = FEWEST_HITS_ALLOWED.max(HITS_A_WORD * (shared.focus.len() + shared.source.words.len()));
    let mut counts: Vec<usize> = relatives.iter().map(|relative| relative.hits).collect();
    if counts.iter().sum::<usize>() <= allowed {
        return usize::MAX;
    }
    counts.sort_unstable();
    for count in counts {
        match allowed.checked_sub(count) {
            Some(left) => allowed = left,
            None => return count - 1,
        }
    }
    usize::MAX
}
