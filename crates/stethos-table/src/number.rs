//! Numbers with a decimal point or a decimal comma.

/// Which marks may separate thousands in a table, judging by its other numbers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NumberStyle {
    point_may_group: bool,
    comma_may_group: bool,
}

impl NumberStyle {
    pub(crate) fn infer<'a>(cells: impl Iterator<Item = &'a str> + Clone, delimiter: u8) -> Self {
        let is_decimal_mark = |mark| {
            cells.clone().any(|cell| cell.contains(mark) && !looks_grouped(cell, mark) && parse_decimal(cell).is_some())
        };
        let (point, comma) = (is_decimal_mark('.'), is_decimal_mark(','));
        Self {
            point_may_group: comma,
            // Locales with a decimal comma do not separate cells by commas.
            comma_may_group: point || (delimiter == b',' && !comma),
        }
    }

    /// The value of `cell`, or a description of what was expected instead.
    pub(crate) fn parse(self, cell: &str) -> Result<f64, &'static str> {
        if (self.point_may_group && looks_grouped(cell, '.')) || (self.comma_may_group && looks_grouped(cell, ',')) {
            return Err("one kind of decimal mark throughout the table, and no thousands separators");
        }
        parse_decimal(cell).ok_or("a finite number without units or thousands separators")
    }
}

fn parse_decimal(cell: &str) -> Option<f64> {
    let value: f64 = cell.replace(',', ".").replace('\u{2212}', "-").parse().ok()?;
    value.is_finite().then_some(value)
}

/// Whether `cell` has the shape of `1,234`, which is also a whole number with grouped digits.
fn looks_grouped(cell: &str, mark: char) -> bool {
    let Some((head, tail)) = cell.trim_start_matches(['+', '-', '\u{2212}']).split_once(mark) else {
        return false;
    };
    (1..=3).contains(&head.len())
        && !head.starts_with('0')
        && tail.len() == 3
        && head.bytes().chain(tail.bytes()).all(|byte| byte.is_ascii_digit())
}
