use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, f32x16, prelude::*};

pub(crate) const LANES: usize = 16;

/// Sixteen floats in registers: one on AVX-512, two on AVX2, four on NEON.
pub(crate) type Vector<S> = f32x16<S>;

/// Sixteen floats in memory, filling one cache line.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub(crate) [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Vector<S> {
        Vector::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, value: Vector<S>) {
        value.store_array(&mut self.0);
    }

    #[inline(always)]
    pub(crate) fn add<S: Simd>(&mut self, value: Vector<S>) {
        self.store(self.load(value.simd) + value);
    }
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Vector<S> {
    Vector::splat(simd, value)
}

/// The best instruction set of this CPU.
#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = FORCED.get() {
        return level;
    }
    Level::new()
}

#[cfg(test)]
thread_local!(static FORCED: std::cell::Cell<Option<Level>> = const { std::cell::Cell::new(None) });

/// Runs `test` once for each instruction set that this CPU has.
#[cfg(test)]
pub(crate) fn at_each_level(test: impl Fn() + Sync) {
    let levels = [Level::baseline(), Level::new()].into_iter();
    #[cfg(target_arch = "x86_64")]
    let levels = levels.chain(Level::new().as_avx2().map(Level::Avx2));
    for level in levels {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
        pool.start_handler(move |_| FORCED.set(Some(level))).build().unwrap().install(&test);
    }
}
