//! The terms of the plain English words met so far, shared by all threads without a lock.
//!
//! Only words of the built-in table enter, so it never fills up and nothing needs to leave.

use std::sync::{LazyLock, OnceLock};

use super::Term;

/// About 1.6 slots for each word of the built-in table.
const SLOT_BITS: u32 = 17;

/// Up to 16 ASCII letters in lower case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spelling(u64, u64);

impl Spelling {
    /// The letters at the start of `bytes`, and their number. It tests all 16 bytes at once.
    #[inline]
    pub fn leading(bytes: &[u8]) -> (Self, usize) {
        const ONES: u128 = u128::MAX / 255;
        let chunk = bytes
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)));
        let lower = u128::from_le_bytes(chunk) | (ONES * 0x20);
        let low_bits = lower & (ONES * 0x7f);
        // The top bit of a byte is set by the first sum from 'a' up, and by the second from past 'z' up.
        let letters = (low_bits + ONES * (0x80 - 0x61)) & !(low_bits + ONES * (0x80 - 0x7b)) & !lower;
        let others = !letters & (ONES * 0x80);
        let kept = lower & ((others & others.wrapping_neg()) >> 7).wrapping_sub(1);
        (Self(kept as u64, (kept >> 64) as u64), others.trailing_zeros() as usize / 8)
    }

    #[inline]
    fn first_slot(self) -> usize {
        ((self.0 ^ self.1.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize
    }

    #[inline]
    fn slots(self) -> impl Iterator<Item = usize> {
        let first = self.first_slot();
        (first..first + (1 << SLOT_BITS)).map(|slot| slot % (1 << SLOT_BITS))
    }
}

pub struct Vocabulary(Box<[OnceLock<(Spelling, Term)>]>);

impl Vocabulary {
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Vocabulary> =
            LazyLock::new(|| Vocabulary((0..1 << SLOT_BITS).map(|_| OnceLock::new()).collect()));
        &SHARED
    }

    /// Brings these words' slots into the processor's cache. Such reads overlap, where `get` waits for each in turn.
    pub fn touch(&self, spellings: impl Iterator<Item = Spelling>) {
        std::hint::black_box(spellings.filter(|spelling| self.0[spelling.first_slot()].get().is_some()).count());
    }

    #[inline]
    pub fn get(&self, spelling: Spelling) -> Option<Term> {
        spelling.slots().map_while(|slot| self.0[slot].get()).find(|(held, _)| *held == spelling).map(|(_, term)| *term)
    }

    /// The term of a normalised word.
    pub fn term(&self, word: &str) -> Term {
        let (spelling, length) = Spelling::leading(word.as_bytes());
        if length < word.len() {
            return Term::new(word);
        }
        self.get(spelling).unwrap_or_else(|| {
            let term = Term::new(word);
            // "cannot" must always take the slow way, which reads it as two words.
            if term.is_known() && word != "cannot" {
                spelling.slots().find(|&slot| self.0[slot].get_or_init(|| (spelling, term)).0 == spelling);
            }
            term
        })
    }
}
