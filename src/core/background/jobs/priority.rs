//! The order in which waiting jobs run.
//!
//! A job's turn is its time of submission plus a handicap for a distant deadline and one for its size.
//! Both are bounded, so that every job ages to the front, and no turn ever has to be computed again.

const MINUTE: f64 = 60_000.0;

/// The handicap of a job without a deadline: long enough for urgent work to pass a bulk load.
const DEADLINE_HANDICAP: f64 = 30.0 * MINUTE;
/// The time to the deadline that earns half of it. It is the larger of the two, so that the
/// handicap is at most half of the time that is left.
const HALF_SLACK: f64 = 60.0 * MINUTE;
/// Small jobs go first, which shortens the mean wait, but a deadline matters far more.
const SIZE_HANDICAP: f64 = 2.0 * MINUTE;
/// The size that earns half of it: a long thesis.
const HALF_BYTES: f64 = 1_000_000.0;

/// The waiting job with the lowest turn runs next. Times are Unix milliseconds.
pub fn turn(now: i64, deadline: Option<i64>, bytes: usize) -> i64 {
    let saturate = |value: f64, half: f64| value / (value + half);
    let leisure = deadline.map_or(1.0, |deadline| saturate(deadline.saturating_sub(now).max(0) as f64, HALF_SLACK));
    now + (DEADLINE_HANDICAP * leisure + SIZE_HANDICAP * saturate(bytes as f64, HALF_BYTES)) as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: i64 = 1_700_000_000_000;
    const HOUR: i64 = 3_600_000;

    #[test]
    fn a_sooner_deadline_and_a_smaller_size_go_first() {
        let deadlines = [Some(NOW), Some(NOW + HOUR), Some(NOW + 48 * HOUR), Some(NOW + 96 * HOUR), None];
        assert!(deadlines.map(|deadline| turn(NOW, deadline, 10_000)).is_sorted_by(|a, b| a < b));
        assert!(turn(NOW, None, 10_000) < turn(NOW, None, 5_000_000));
        assert!(turn(NOW, Some(NOW + HOUR), 50_000_000) < turn(NOW, Some(NOW + 24 * HOUR), 100));
    }

    #[test]
    fn no_job_is_passed_by_one_submitted_32_minutes_later() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut any_turn = |now: i64| {
            let deadline = random.bool().then(|| now + (random.i64(-HOUR..9_000 * HOUR) >> random.u32(..30)));
            turn(now, deadline, random.usize(..1 << 31) >> random.u32(..31))
        };
        for _ in 0..10_000 {
            assert!(any_turn(NOW) <= any_turn(NOW + 32 * 60_000));
        }
    }
}
