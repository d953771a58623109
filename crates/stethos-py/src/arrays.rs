//! NumPy arrays, read in place by the thread that needs their values.

use numpy::ndarray::{ArrayView2, ArrayView3, Axis};
use numpy::{Element, PyArray3, PyArrayMethods, PyReadonlyArray3};
use pyo3::prelude::*;
use stethos::audio::{self, MAX_SAMPLES_IN_MEMORY, Origin};

/// Clips × rows × columns, with any strides. Python converts all other types to one of these.
pub(crate) enum Batch<'py> {
    F32(PyReadonlyArray3<'py, f32>),
    I16(PyReadonlyArray3<'py, i16>),
    F64(PyReadonlyArray3<'py, f64>),
    I32(PyReadonlyArray3<'py, i32>),
}

impl<'py> FromPyObject<'_, 'py> for Batch<'py> {
    type Error = PyErr;

    /// The derived form would make an exception for each type that the array is not, which is slow for small pieces.
    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(if let Ok(array) = array.cast::<PyArray3<f32>>() {
            Self::F32(array.try_readonly()?)
        } else if let Ok(array) = array.cast::<PyArray3<i16>>() {
            Self::I16(array.try_readonly()?)
        } else if let Ok(array) = array.cast::<PyArray3<f64>>() {
            Self::F64(array.try_readonly()?)
        } else {
            Self::I32(array.extract()?)
        })
    }
}

/// One clip of a batch: samples × channels, or frames × bands.
pub(crate) trait Matrix: Send {
    fn rows(&self) -> usize;
    fn columns(&self) -> usize;
    /// Row after row, with the full scale of integers at ±1.
    fn values(&self) -> audio::Result<Vec<f32>>;
}

impl Batch<'_> {
    pub(crate) fn clips(&self) -> Vec<Box<dyn Matrix + '_>> {
        match self {
            Self::F32(array) => split(array.as_array()),
            Self::I16(array) => split(array.as_array()),
            Self::F64(array) => split(array.as_array()),
            Self::I32(array) => split(array.as_array()),
        }
    }
}

fn split<T: Sample>(batch: ArrayView3<'_, T>) -> Vec<Box<dyn Matrix + '_>> {
    (0..batch.len_of(Axis(0))).map(|clip| Box::new(batch.index_axis_move(Axis(0), clip)) as Box<dyn Matrix>).collect()
}

impl<T: Sample> Matrix for ArrayView2<'_, T> {
    fn rows(&self) -> usize {
        self.nrows()
    }

    fn columns(&self) -> usize {
        self.ncols()
    }

    fn values(&self) -> audio::Result<Vec<f32>> {
        if self.len() > MAX_SAMPLES_IN_MEMORY {
            return Err(audio::Error::TooLong { origin: Origin::Memory });
        }
        Ok(match self.as_slice() {
            Some(contiguous) => contiguous.iter().map(T::to_f32).collect(),
            None => self.iter().map(T::to_f32).collect(),
        })
    }
}

trait Sample: Element + Sync + 'static {
    fn to_f32(&self) -> f32;
}

impl Sample for f32 {
    fn to_f32(&self) -> f32 {
        *self
    }
}

impl Sample for f64 {
    fn to_f32(&self) -> f32 {
        *self as f32
    }
}

impl Sample for i16 {
    fn to_f32(&self) -> f32 {
        f32::from(*self) / -f32::from(Self::MIN)
    }
}

impl Sample for i32 {
    fn to_f32(&self) -> f32 {
        *self as f32 / -(Self::MIN as f32)
    }
}
