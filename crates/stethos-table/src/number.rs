//! Numbers with a decimal point or a decimal comma, and with grouped digits.

/// What may stand between groups of three digits.
const GROUP_MARKS: [char; 7] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];
const SIGNS: [char; 3] = ['+', '-', '\u{2212}'];

/// Which marks may separate thousands in a table, judging by its other numbers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NumberStyle {
    point_may_group: bool,
    comma_may_group: bool,
}

impl NumberStyle {
    pub(crate) fn infer<'a>(cells: impl Iterator<Item = &'a str>, delimiter: u8) -> Self {
        let (mut point_is_decimal, mut comma_is_decimal) = (false, false);
        for cell in cells.filter(|cell| !is_ambiguous(cell, '.') && !is_ambiguous(cell, ',')) {
            if parse_number(cell).is_some() {
                // A number that groups by one mark has the other for its decimals.
                let [points, commas] = ['.', ','].map(|mark| cell.matches(mark).count());
                let last_mark = cell.rfind(['.', ',']).map(|index| cell.as_bytes()[index]);
                point_is_decimal |= commas > 1 || (points == 1 && last_mark == Some(b'.'));
                comma_is_decimal |= points > 1 || (commas == 1 && last_mark == Some(b','));
            }
        }
        Self {
            point_may_group: comma_is_decimal,
            // Locales with a decimal comma do not separate cells by commas.
            comma_may_group: point_is_decimal || (delimiter == b',' && !comma_is_decimal),
        }
    }

    /// The value of `cell`, or a description of what was expected instead.
    pub(crate) fn parse(self, cell: &str) -> Result<f64, &'static str> {
        if (self.point_may_group && is_ambiguous(cell, '.')) || (self.comma_may_group && is_ambiguous(cell, ',')) {
            return Err("one kind of decimal mark throughout the table, and no thousands separators");
        }
        parse_number(cell).ok_or("a finite number without units")
    }
}

pub(crate) fn parse_flag(cell: &str) -> Option<bool> {
    match (cell.to_ascii_lowercase().as_str(), parse_decimal(cell)) {
        ("true" | "yes", _) | (_, Some(1.0)) => Some(true),
        ("false" | "no", _) | (_, Some(0.0)) => Some(false),
        _ => None,
    }
}

pub(crate) fn parse_number(cell: &str) -> Option<f64> {
    parse_decimal(cell).or_else(|| {
        let mark = cell.chars().find(|mark| GROUP_MARKS.contains(mark))?;
        let whole = cell.split(|other| other != mark && ".,".contains(other)).next()?;
        is_grouped(whole, mark).then(|| parse_decimal(&(whole.replace(mark, "") + &cell[whole.len()..])))?
    })
}

fn parse_decimal(cell: &str) -> Option<f64> {
    let value: f64 = cell.replace(',', ".").replace('\u{2212}', "-").parse().ok()?;
    value.is_finite().then_some(value)
}

/// Whether `cell` has the shape of `1,234`, which is a fraction or a whole number with grouped digits.
fn is_ambiguous(cell: &str, mark: char) -> bool {
    cell.matches(mark).count() == 1 && is_grouped(cell, mark)
}

/// Whether `whole` is a whole number with `mark` before each group of three digits.
fn is_grouped(whole: &str, mark: char) -> bool {
    let Some((head, tail)) = whole.trim_start_matches(SIGNS).split_once(mark) else {
        return false;
    };
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    (1..=3).contains(&head.len())
        && !head.starts_with('0')
        && is_digits(head)
        && tail.split(mark).all(|group| group.len() == 3 && is_digits(group))
}
