//! What keeps a page under 20 MB, whatever the number and the length of its clips.

/// Clips that are shown in detail, and long recordings that get a plot over time.
pub(crate) const CASES: usize = 5;
/// Rows of a table or a list.
pub(crate) const ROWS: usize = 100;
/// Characters of a name or a message.
pub(crate) const CHARACTERS: usize = 300;

/// Browsers need not play faster sound, and nobody would hear the difference.
pub(crate) const PLAYER_RATE: u32 = 48_000;
/// Ten seconds at the highest rate.
pub(crate) const PLAYER_SAMPLES: usize = 480_000;

pub(crate) const PICTURE_WIDTH: usize = 640;
pub(crate) const PICTURE_HEIGHT: usize = 256;

/// A series keeps one dot in each cell of this grid, and a line four points in each column.
pub(crate) const PLOT_COLUMNS: usize = 200;
pub(crate) const PLOT_ROWS: usize = 80;

const _: () = {
    let media = 2 * CASES * (2 * PLAYER_SAMPLES + (PICTURE_WIDTH + 1) * PICTURE_HEIGHT) * 4 / 3;
    let dots = 2 * (CASES + 1) * (PLOT_COLUMNS + 1) * (PLOT_ROWS + 1) * "M1000 1000h.1".len();
    let lists = 4 * ROWS * (CHARACTERS * "&#60;".len() + 500);
    let markup_and_lines = 1_000_000;
    assert!(media + dots + lists + markup_and_lines < 20_000_000);
};
