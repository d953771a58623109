//! Power to decibels, in a form that vectorises; a call to `log10` does not.

use std::f32::consts::{FRAC_1_SQRT_2, LOG10_2, LOG10_E};

/// The level of silence: the DCASE baselines floor power at the machine epsilon of `f64`.
pub const FLOOR_DB: f32 = -156.535_6;

const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;

/// `10 * log10(power)` to within 1e-4 dB, and at least [`FLOOR_DB`].
#[inline(always)]
pub(super) fn decibels(power: f32) -> f32 {
    // power = mantissa * 2^exponent, with the mantissa in [√½, √2) for the series to converge fast.
    let bits = power.to_bits().cast_signed();
    let exponent = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits().cast_signed()) >> MANTISSA_BITS;
    let mantissa = f32::from_bits(bits.wrapping_sub(exponent << MANTISSA_BITS).cast_unsigned());
    // ln(m) = 2 atanh(s), where s = (m - 1) / (m + 1).
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let square = s * s;
    let atanh = s * (1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * (1.0 / 7.0))));
    (exponent as f32 * (10.0 * LOG10_2) + atanh * (20.0 * LOG10_E)).max(FLOOR_DB)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn matches_log10_from_zero_to_the_largest_float() {
        for power in (0..f32::MAX.to_bits()).step_by(9973).map(f32::from_bits) {
            let exact = 10.0 * f64::from(power).max(f64::EPSILON).log10();
            assert_abs_diff_eq!(f64::from(decibels(power)), exact, epsilon = 1e-4);
        }
    }
}
