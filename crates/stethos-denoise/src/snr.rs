/// The floor on powers and ratios, which keeps digital silence from giving NaN.
pub(crate) const FLOOR: f32 = 1e-12;

/// The signal-to-noise ratios of one bin, as ratios of power.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snr {
    /// ξ: the signal over the noise.
    pub prior: f32,
    /// γ: the mixture over the noise.
    pub posterior: f32,
}

impl Snr {
    /// Takes γ to be ξ + 1, as Deep Xi does.
    pub fn from_prior(prior: f32) -> Self {
        Self { prior, posterior: prior + 1.0 }
    }

    /// The MMSE estimate of the noise's power in a bin of this `power`: the rule of DeepMMSE.
    pub fn noise_power(self, power: f32) -> f32 {
        let share = 1.0 / (1.0 + self.prior);
        power * share * (share + self.prior / self.posterior.max(FLOOR))
    }
}
