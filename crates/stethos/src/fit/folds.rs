//! Splitting excerpts so that none is judged by a model that saw its neighbours.

use std::cmp::Reverse;
use std::ops::Range;

/// The number of folds, where there are enough excerpts.
pub(crate) const MOST: usize = 10;

/// Gives each excerpt one of `folds` folds of about equal size.
///
/// `recordings` holds the number of excerpts in each, in order. A recording stays in one fold, unless
/// it is more than a fold's share; it is then cut into blocks of time.
pub(crate) fn assign(recordings: impl Iterator<Item = usize> + Clone, folds: usize) -> Vec<usize> {
    let total: usize = recordings.clone().sum();
    let share = (total / folds).max(1);
    let (mut blocks, mut start): (Vec<Range<usize>>, _) = (Vec::new(), 0);
    for length in recordings {
        let end = start + length;
        blocks.extend((start..end).step_by(share).map(|first| first..end.min(first + share)));
        start = end;
    }
    // The sort is stable, so clips of one length are dealt in turn and each section reaches each fold.
    blocks.sort_by_key(|block| Reverse(block.len()));
    let (mut sizes, mut assignment) = (vec![0; folds], vec![0; total]);
    for block in blocks {
        let smallest = (0..folds).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
        sizes[smallest] += block.len();
        assignment[block].fill(smallest);
    }
    assignment
}

#[cfg(test)]
mod tests {
    use super::assign;

    #[test]
    fn clips_are_dealt_in_turn() {
        assert_eq!(assign([1; 7].into_iter(), 3), [0, 1, 2, 0, 1, 2, 0]);
    }

    #[test]
    fn one_recording_is_cut_into_blocks_of_time() {
        assert_eq!(assign([9].into_iter(), 3), [0, 0, 0, 1, 1, 1, 2, 2, 2]);
    }

    #[test]
    fn recordings_stay_whole_where_they_can() {
        assert_eq!(assign([1, 3, 2, 3].into_iter(), 3), [2, 0, 0, 0, 2, 2, 1, 1, 1]);
    }
}
