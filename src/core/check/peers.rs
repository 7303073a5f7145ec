//! The texts that came with a submission, as sources for it: the rest of its batch, and the readings in its archive.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Check;
use crate::api;
use crate::error::Result;
use crate::matching::text::{Analysed, run_hashes};
use crate::model::Task;

/// How many of the likest peers are aligned. Aligning all would cost the square of a batch of near copies.
const ALIGNED_PEERS: usize = 16;
/// A commoner word, in nats, says nothing about which peer is alike.
const TELLING_RARITY: f32 = 8.0;

pub struct Peer {
    pub document: api::Document,
    pub text: Arc<Analysed>,
    /// The place in the batch of the submission that it came in.
    pub submission: usize,
}

/// The first few peers that hold something, and how many do.
#[derive(Default)]
struct Holders {
    first: Vec<u32>,
    count: u32,
}

pub struct Peers {
    all: Vec<Peer>,
    /// The first two peers to hold each guaranteed run, from different submissions where there are such.
    runs: HashMap<u64, [u32; 2]>,
    roots: HashMap<u32, Holders>,
    run_length: usize,
}

fn telling_roots(text: &Analysed) -> HashSet<u32> {
    text.terms().iter().filter(|term| term.content && term.rarity() >= TELLING_RARITY).map(|term| term.root).collect()
}

impl Peers {
    pub fn new(all: Vec<Peer>, run_length: usize) -> Self {
        let (mut runs, mut roots) = (HashMap::<u64, [u32; 2]>::default(), HashMap::<u32, Holders>::default());
        for (peer, number) in all.iter().zip(0..).filter(|_| all.len() > ALIGNED_PEERS) {
            for run in run_hashes(peer.text.terms(), run_length) {
                let [first, second] = runs.entry(run).or_insert([number; 2]);
                if first == second
                    || (all[*first as usize].submission == all[*second as usize].submission
                        && all[*first as usize].submission != peer.submission)
                {
                    *second = number;
                }
            }
            for root in telling_roots(&peer.text) {
                let holders = roots.entry(root).or_default();
                holders.first.extend((holders.first.len() <= ALIGNED_PEERS).then_some(number));
                holders.count += 1;
            }
        }
        Self { all, runs, roots, run_length }
    }

    pub fn any(&self, admitted: impl Fn(&Peer) -> bool) -> bool {
        self.all.iter().any(admitted)
    }

    /// Aligns the likest of the peers that are `admitted`, and a holder of every guaranteed run that those lack.
    pub fn add_to(&self, check: &mut Check, admitted: impl Fn(&Peer) -> bool, task: &Task) -> Result<()> {
        let admitted = |number: &u32| admitted(&self.all[*number as usize]);
        let mut chosen: Vec<u32> =
            (0..self.all.len() as u32).filter(|_| self.all.len() <= ALIGNED_PEERS).filter(admitted).collect();
        if self.all.len() > ALIGNED_PEERS {
            let mut scores = HashMap::<u32, u64>::default();
            let mut held_by = Vec::new();
            for holders in telling_roots(check.text()).iter().filter_map(|root| self.roots.get(root)) {
                let weight = 1 + (100.0 * (self.all.len() as f32 / holders.count as f32).ln()) as u64;
                holders.first.iter().for_each(|&number| *scores.entry(number).or_default() += weight);
                held_by.push(holders.count as usize);
            }
            chosen = scores.keys().copied().filter(admitted).collect();
            chosen.sort_by_key(|number| (std::cmp::Reverse(scores[number]), *number));
            chosen.truncate(ALIGNED_PEERS);
            let runs_of = |number: u32| run_hashes(self.all[number as usize].text.terms(), self.run_length);
            let mut covered: HashSet<u64> = chosen.iter().flat_map(|&number| runs_of(number)).collect();
            let mut near_copy = 0;
            for run in run_hashes(check.text().terms(), self.run_length) {
                if covered.contains(&run) {
                    near_copy += 1;
                } else if let Some(holder) =
                    self.runs.get(&run).and_then(|holders| holders.iter().copied().find(admitted))
                {
                    covered.extend(runs_of(holder));
                    chosen.push(holder);
                }
            }
            // Of a near copy, as many peers hold the text as hold its middling word.
            held_by.sort_unstable();
            if 2 * near_copy > check.text().words.len() {
                check.evidence.unlisted +=
                    held_by.get(held_by.len() / 2).map_or(0, |all| all.saturating_sub(chosen.len() + 1));
            }
            chosen.sort_unstable();
        }
        for peer in chosen.into_iter().map(|number| &self.all[number as usize]) {
            task.proceed()?;
            check.add_source(vec![peer.document.clone()], &peer.text);
        }
        Ok(())
    }
}
