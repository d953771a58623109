//! Inference with batch norm folded and weights packed.

mod plain;
mod stream;
mod windows;

pub use stream::Stream;

use crate::kernel::Matrix;
use crate::layer::Layer;
use crate::ops::Prepared;
use crate::pool::Pool;
use crate::{Architecture, Error, Network, Result};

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
    /// Freezes the first `depth` layers.
    pub(crate) fn new(network: &Network, depth: usize) -> Result<Self> {
        let layers = &network.architecture.layers[..depth];
        let output = layers.last().ok_or(Error::Usage("a network of one layer has no embedding"))?.output;
        let fold = |(layer, weights): (&Layer, &crate::network::Weights)| {
            Ok(layer.fold(&weights.values()?, &weights.statistics))
        };
        let plain = network.device.plain()?.map(|device| plain::Plain::new(network, depth, device)).transpose()?;
        Ok(Self {
            architecture: Architecture { layers: layers.into(), output, ..network.architecture.clone() },
            prepared: layers
                .iter()
                .zip(&network.weights)
                .filter(|_| plain.is_none())
                .map(fold)
                .collect::<Result<_>>()?,
            workspaces: Pool::default(),
            plain,
        })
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
