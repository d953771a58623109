use std::f64::consts::{EULER_GAMMA, PI};
use std::sync::LazyLock;

use crate::curve::Curve;
use crate::snr::{FLOOR, Snr};

/// Beyond this ν, the MMSE gains follow their asymptotes to within a 32-bit float.
const TABLE_END: f32 = 48.0;

/// What a bin is multiplied by, given its signal-to-noise ratios.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gain {
    /// Ephraim and Malah's MMSE estimate of the log spectral amplitude.
    #[default]
    MmseLsa,
    /// Their MMSE estimate of the short-time spectral amplitude.
    MmseStsa,
    /// ξ/(1 + ξ).
    Wiener,
    /// The root of Wiener's gain, which is also the ideal ratio mask.
    SquareRootWiener,
    /// √ξ/(1 + √ξ).
    ConstrainedWiener,
    /// The ideal binary mask: 1 where the signal is the stronger, else 0.
    Binary,
}

impl Gain {
    /// Every gain, with its name.
    pub const NAMED: [(&str, Self); 6] = [
        ("mmse-lsa", Self::MmseLsa),
        ("mmse-stsa", Self::MmseStsa),
        ("wiener", Self::Wiener),
        ("square-root-wiener", Self::SquareRootWiener),
        ("constrained-wiener", Self::ConstrainedWiener),
        ("binary", Self::Binary),
    ];

    /// The gain of that name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(known, _)| *known == name).map(|&(_, gain)| gain)
    }

    /// The gain's name.
    pub fn name(self) -> &'static str {
        Self::NAMED.iter().find(|(_, gain)| *gain == self).map_or("", |(name, _)| name)
    }

    /// The factor on the amplitude. The two MMSE gains can exceed 1.
    #[inline]
    pub fn at(self, snr: Snr) -> f32 {
        let prior = snr.prior.clamp(FLOOR, FLOOR.recip());
        let wiener = prior / (1.0 + prior);
        let nu = wiener * snr.posterior.max(FLOOR);
        match self {
            Self::MmseLsa if nu < TABLE_END => wiener * LSA.at(nu) / nu.sqrt(),
            Self::MmseStsa if nu < TABLE_END => wiener * STSA.at(nu) / nu.sqrt(),
            Self::MmseStsa => wiener * (1.0 + (0.25 + 0.031_25 / nu) / nu),
            Self::MmseLsa | Self::Wiener => wiener,
            Self::SquareRootWiener => wiener.sqrt(),
            Self::ConstrainedWiener => prior.sqrt() / (1.0 + prior.sqrt()),
            Self::Binary => f32::from(prior > 1.0),
        }
    }
}

// Both MMSE gains are Wiener's times h(ν)/√ν, with an h that is smooth and has a series of positive terms.

/// √ν·exp(E₁(ν)/2), where E₁(ν) + ln ν + γ is the Poisson mean of the harmonic numbers.
static LSA: LazyLock<Curve> = LazyLock::new(|| {
    Curve::new(0.0..TABLE_END, |nu| {
        (0.5 * (poisson_mean(nu, 0.0, |harmonic, n| harmonic + 1.0 / n) - EULER_GAMMA)).exp()
    })
});

/// Γ(3/2)·e^−ν·M(3/2, 1, ν), which equals the usual form in Bessel functions.
static STSA: LazyLock<Curve> = LazyLock::new(|| {
    Curve::new(0.0..TABLE_END, |nu| 0.5 * PI.sqrt() * poisson_mean(nu, 1.0, |term, n| term * (1.0 + 0.5 / n)))
});

/// Σ aₙ·e^−ν·νⁿ/n!, where a₀ is `first` and aₙ is `next(aₙ₋₁, n)`.
fn poisson_mean(nu: f64, first: f64, next: impl Fn(f64, f64) -> f64) -> f64 {
    let (mut chance, mut value) = ((-nu).exp(), first);
    let mut sum = chance * value;
    for n in (1..20 + 2 * nu as u32).map(f64::from) {
        (chance, value) = (chance * (nu / n), next(value, n));
        sum += chance * value;
    }
    sum
}
