//! Inference with batch norm folded and weights packed.

mod plain;
mod stream;
mod windows;

pub use stream::Stream;

use crate::kernel::Matrix;
use crate::layer::Layer;
use crate::ops::Prepared;
use crate::pool::Pool;
use crate::{Architecture, Network, Result};

/// A trained network made ready for inference. Threads may share it.
#[derive(Debug)]
pub struct Frozen {
    architecture: Architecture,
    prepared: Vec<Prepared>,
    workspaces: Pool<windows::Workspace>,
    /// In place of `prepared`, on a device that runs the plain forms.
    plain: Option<plain::Plain>,
}

impl Frozen {
    /// `architecture` holds the network's layers from number `first` on, or some of them.
    pub(crate) fn new(network: &Network, architecture: Architecture, first: usize) -> Result<Self> {
        let fold = |(layer, weights): (&Layer, &crate::network::Weights)| {
            Ok(layer.fold(&weights.values()?, &weights.statistics))
        };
        let plain = network
            .device
            .plain()?
            .map(|device| plain::Plain::new(network, &architecture, first, device))
            .transpose()?;
        let tuned = architecture.layers.iter().zip(&network.weights[first..]).filter(|_| plain.is_none());
        Ok(Self { prepared: tuned.map(fold).collect::<Result<_>>()?, architecture, workspaces: Pool::default(), plain })
    }

    /// The description of the layers.
    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }
}

/// Appends rows of `matrix` without their padding.
fn append_rows(matrix: &Matrix, rows: std::ops::Range<usize>, values: &mut Vec<f32>) {
    rows.for_each(|row| values.extend_from_slice(matrix.row(row)));
}
