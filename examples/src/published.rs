//! The papers' own figures.

/// Table II of Nishida et al.
pub const ACTIVITY: &str = include_str!("../published/activity.txt");
/// Tables 2 to 8 of Zhang et al.
pub const DENOISING: &str = include_str!("../published/denoising.txt");

/// Prints a row of our fractions in percent, each with the paper's figure in brackets where it has one.
pub fn print_row(title: &str, ours: &[Option<f64>], table: &str, row: &str) {
    let line = table.lines().find_map(|line| line.strip_prefix(row)?.strip_prefix(':'));
    let theirs = line.unwrap_or_default().split_whitespace().chain(std::iter::repeat("-"));
    let cell = |(ours, theirs): (&Option<f64>, &str)| {
        format!(
            "{:>7} {:<7}",
            ours.map_or_else(|| "-".to_owned(), |ours| format!("{:.1}", 100.0 * ours)),
            format!("[{theirs}]")
        )
    };
    println!("{title:<18}{}", ours.iter().zip(theirs).map(cell).collect::<String>().trim_end());
}

/// Prints the titles of the columns of [`print_row`].
pub fn print_titles(title: &str, columns: impl Iterator<Item = String>) {
    println!("\n{title:<18}{}", columns.map(|column| format!("{column:^15}")).collect::<String>().trim_end());
}
