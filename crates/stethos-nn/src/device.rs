use crate::{Error, Result};

/// Where a network is trained and run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The tuned layers, on the current rayon pool.
    #[default]
    Cpu,
    /// The plain forms on the first NVIDIA GPU. It needs the feature `cuda`.
    Cuda,
    /// The plain forms on the CPU. This is slow, and checks the code that a GPU runs.
    PlainCpu,
}

impl Device {
    /// Fails if this build or this machine lacks the device.
    pub fn check(self) -> Result<()> {
        self.plain().map(drop)
    }

    /// candle's device for the plain forms, or `None` for the tuned layers.
    pub(crate) fn plain(self) -> Result<Option<candle_core::Device>> {
        match self {
            Self::Cpu => Ok(None),
            Self::PlainCpu => Ok(Some(candle_core::Device::Cpu)),
            Self::Cuda if cfg!(feature = "cuda") => {
                // The default is a stream for each thread, with no order between them, and work here changes threads.
                candle_core::Device::new_cuda_with_stream(0)
                    .map(Some)
                    .map_err(|cause| Error::NoGpu { reason: first_line(&cause) })
            }
            Self::Cuda => Err(Error::NoGpu { reason: "this build lacks the feature `cuda`".to_owned() }),
        }
    }
}

/// Under `RUST_BACKTRACE`, candle's errors go on with a backtrace.
fn first_line(error: &candle_core::Error) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
