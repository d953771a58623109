use fearless_simd::prelude::*;

use super::{Lanes, Vector, splat};

/// Every activation here is a clamp, so one pair of instructions serves them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Activation {
    pub(crate) floor: f32,
    pub(crate) ceiling: f32,
}

impl Activation {
    pub(crate) const NONE: Self = Self { floor: f32::NEG_INFINITY, ceiling: f32::INFINITY };
    pub(crate) const RELU: Self = Self { floor: 0.0, ..Self::NONE };
    pub(crate) const RELU6: Self = Self { floor: 0.0, ceiling: 6.0 };

    #[inline(always)]
    pub(crate) fn apply<S: Simd>(self, value: Vector<S>) -> Vector<S> {
        splat(value.simd, self.ceiling).min(self.apply_floor(value))
    }

    #[inline(always)]
    pub(crate) fn apply_floor<S: Simd>(self, value: Vector<S>) -> Vector<S> {
        // In this order x86 lets a NaN through, so that divergence is seen.
        splat(value.simd, self.floor).max(value)
    }

    /// The gradient before the activation, from the one after it and the activation's output.
    #[inline(always)]
    pub(crate) fn pass<S: Simd>(self, gradient: Vector<S>, output: Vector<S>) -> Vector<S> {
        let open = output.simd_gt(self.floor) & output.simd_lt(self.ceiling);
        open.select(gradient, splat(gradient.simd, 0.0))
    }
}

/// What a kernel does to each result while it is still in a register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finish<'a> {
    pub(crate) bias: Option<&'a [Lanes]>,
    /// Adds what the destination holds, which is how a skip connection is fused.
    pub(crate) accumulate: bool,
    pub(crate) activation: Activation,
}

impl Finish<'_> {
    pub(crate) const STORE: Self = Self { bias: None, accumulate: false, activation: Activation::NONE };
    pub(crate) const ADD: Self = Self { accumulate: true, ..Self::STORE };

    #[inline(always)]
    pub(crate) fn bias<S: Simd>(&self, simd: S, vector: usize) -> Vector<S> {
        match self.bias {
            Some(bias) => bias[vector].load(simd),
            None => splat(simd, 0.0),
        }
    }

    /// Stores a value that has its bias already.
    #[inline(always)]
    pub(crate) fn store<S: Simd>(&self, mut value: Vector<S>, destination: &mut Lanes) {
        if self.accumulate {
            value += destination.load(value.simd);
        }
        destination.store(self.activation.apply(value));
    }
}
