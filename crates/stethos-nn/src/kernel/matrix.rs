use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::{LANES, Lanes};

/// A row-major matrix whose rows are padded to whole vectors, so that no kernel has a tail loop.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matrix {
    storage: Vec<Lanes>,
    rows: usize,
    columns: usize,
}

impl Matrix {
    /// Keeps the allocation and what it holds, so leading rows survive if the columns stay.
    pub(crate) fn reshape(&mut self, rows: usize, columns: usize) {
        (self.rows, self.columns) = (rows, columns);
        let needed = rows * self.stride();
        if self.storage.len() < needed {
            self.storage.reserve_exact(needed - self.storage.len());
            self.storage.resize(needed, Lanes::default());
        }
    }

    pub(crate) fn zero(&mut self, rows: usize, columns: usize) {
        self.reshape(rows, columns);
        self.lanes_mut().fill(Lanes::default());
    }

    /// Takes its contents from rows of `columns` values, and zeroes the padding.
    pub(crate) fn fill<'a>(&mut self, rows: usize, columns: usize, values: impl Iterator<Item = &'a [f32]>) {
        self.reshape(rows, columns);
        let length = self.stride() * LANES;
        for (row, values) in self.floats_mut().chunks_exact_mut(length).zip(values) {
            row[..columns].copy_from_slice(values);
            row[columns..].fill(0.0);
        }
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.copy_rows(other, 0..other.rows);
    }

    pub(crate) fn copy_rows(&mut self, other: &Self, rows: Range<usize>) {
        self.reshape(rows.len(), other.columns);
        self.lanes_mut().copy_from_slice(other.span(rows));
    }

    /// Becomes the rows of `first`, then those of `second`, then `zeros` rows of zeros.
    pub(crate) fn join(&mut self, first: &Self, second: &Self, zeros: usize) {
        let filled = first.rows + second.rows;
        self.reshape(filled + zeros, second.columns);
        self.span_mut(0..first.rows).copy_from_slice(first.lanes());
        self.span_mut(first.rows..filled).copy_from_slice(second.lanes());
        self.span_mut(filled..filled + zeros).fill(Lanes::default());
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn columns(&self) -> usize {
        self.columns
    }

    /// Vectors in a row.
    #[inline]
    pub(crate) fn stride(&self) -> usize {
        self.columns.div_ceil(LANES)
    }

    #[inline]
    pub(crate) fn lanes(&self) -> &[Lanes] {
        self.span(0..self.rows)
    }

    #[inline]
    pub(crate) fn lanes_mut(&mut self) -> &mut [Lanes] {
        self.span_mut(0..self.rows)
    }

    #[inline]
    pub(crate) fn span(&self, rows: Range<usize>) -> &[Lanes] {
        &self.storage[rows.start * self.stride()..rows.end * self.stride()]
    }

    #[inline]
    pub(crate) fn span_mut(&mut self, rows: Range<usize>) -> &mut [Lanes] {
        let stride = self.stride();
        &mut self.storage[rows.start * stride..rows.end * stride]
    }

    /// The `width` rows that make up one time step.
    #[inline]
    pub(crate) fn line(&self, index: usize, width: usize) -> &[Lanes] {
        self.span(index * width..(index + 1) * width)
    }

    #[inline]
    pub(crate) fn line_mut(&mut self, index: usize, width: usize) -> &mut [Lanes] {
        self.span_mut(index * width..(index + 1) * width)
    }

    pub(crate) fn floats_mut(&mut self) -> &mut [f32] {
        cast_slice_mut(self.lanes_mut())
    }

    /// A row without its padding.
    #[inline]
    pub(crate) fn row(&self, index: usize) -> &[f32] {
        &cast_slice(self.line(index, 1))[..self.columns]
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, index: usize) -> &mut [f32] {
        let columns = self.columns;
        &mut cast_slice_mut(self.line_mut(index, 1))[..columns]
    }
}
