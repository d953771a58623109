//! From a clip to its log-mel frames, in pieces.

use stethos_audio::{Channel, Reader, Warning};
use stethos_features::{LogMel, MelSettings, Spectrogram};

use crate::clip::Source;
use crate::read_ahead::read_at;
use crate::{Clip, Denoiser, Error, Result};

/// Sound in memory goes on in pieces too, so that later stages need no more room than for a file.
const PIECE: usize = 1 << 16;

/// How a model listens: the channel, the sample rate, the denoiser and the log-mel.
#[derive(Clone, Debug)]
pub struct FrontEnd {
    log_mel: LogMel,
    pub(crate) channel: Channel,
    denoiser: Option<Denoiser>,
}

/// What is known once a clip has been read to its end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    pub(crate) seconds: f64,
    /// For each window of digital silence, the number of other windows before it.
    pub(crate) silences: Vec<usize>,
    pub(crate) warnings: Vec<Warning>,
}

impl FrontEnd {
    /// Checks the settings.
    pub fn new(settings: MelSettings, channel: Channel) -> Result<Self> {
        Ok(Self { log_mel: LogMel::new(settings)?, channel, denoiser: None })
    }

    /// Sets the denoiser, which must work at the front end's rate.
    pub fn with_denoiser(self, denoiser: Option<Denoiser>) -> Result<Self> {
        let asked = self.settings().sample_rate;
        match denoiser.as_ref().and_then(Denoiser::sample_rate) {
            Some(trained) if trained != asked => Err(stethos_denoise::Error::WrongRate { trained, asked }.into()),
            _ => Ok(Self { denoiser, ..self }),
        }
    }

    /// What all sound goes through before the log-mel.
    pub fn denoiser(&self) -> Option<&Denoiser> {
        self.denoiser.as_ref()
    }

    /// The sample rate and the shape of the log-mel.
    pub fn settings(&self) -> MelSettings {
        self.log_mel.settings()
    }

    /// The channel that is listened to.
    pub fn channel(&self) -> Channel {
        self.channel
    }

    /// The log-mel of a whole clip, and the faults of its file that did not stop the reading.
    pub fn log_mel(&self, clip: &Clip) -> Result<(Spectrogram, Vec<Warning>)> {
        self.read_whole(clip).map(|(log_mel, reading)| (log_mel, reading.warnings))
    }

    /// The clip with its log-mel in memory, for several fits that all listen as this front end does.
    pub(crate) fn remember(&self, clip: &Clip) -> Result<Clip> {
        let mut remembering = clip.clone();
        remembering.remembered = Some(self.read_whole(clip)?.into());
        Ok(remembering)
    }

    fn read_whole(&self, clip: &Clip) -> Result<(Spectrogram, Reading)> {
        let mut values = Vec::new();
        let collect = |frames: &[f32]| {
            values.extend_from_slice(frames);
            Ok(())
        };
        let reading = self.frames(clip, collect).map_err(|error| clip.blame(error))?;
        values.shrink_to_fit();
        Ok((Spectrogram::new(values, self.settings().bands)?, reading))
    }

    pub(crate) fn plan(&self) -> &LogMel {
        &self.log_mel
    }

    /// Hands over the clip's frames, some at a time.
    pub(crate) fn frames(&self, clip: &Clip, mut on_frames: impl FnMut(&[f32]) -> Result<()>) -> Result<Reading> {
        let settings = self.settings();
        let mut ready_made = |log_mel: &Spectrogram| {
            log_mel.check_bands(settings.bands)?;
            log_mel.values().chunks(PIECE / settings.bands * settings.bands).try_for_each(&mut on_frames)?;
            Ok(Reading { seconds: log_mel.frames() as f64 * settings.frame_seconds(), ..Reading::default() })
        };
        if let Some((log_mel, reading)) = clip.remembered.as_deref() {
            return ready_made(log_mel).map(|_| reading.clone());
        }
        match &clip.source {
            _ if self.denoiser.is_some() => {}
            Source::LogMel(log_mel) => return ready_made(log_mel),
            Source::LogMelFile(path) => return ready_made(&Spectrogram::read_npy(path)?),
            Source::Sound(_) | Source::SoundFile(_) => {}
        }
        let (mut stream, mut frames) = (self.log_mel.stream(), Vec::new());
        let reading = self.samples(clip, |samples| {
            stream.push(samples, |frame| frames.extend_from_slice(frame))?;
            on_frames(&frames)?;
            frames.clear();
            Ok(())
        })?;
        stream.finish(|frame| frames.extend_from_slice(frame))?;
        on_frames(&frames)?;
        Ok(reading)
    }

    /// Hands over the samples that the log-mel is taken of.
    pub(crate) fn samples(&self, clip: &Clip, on_samples: impl FnMut(&[f32]) -> Result<()>) -> Result<Reading> {
        match &self.denoiser {
            Some(denoiser) => {
                denoiser.filter(self.settings().sample_rate, |sink| self.recorded(clip, sink), on_samples)
            }
            None => self.recorded(clip, on_samples),
        }
    }

    fn recorded(&self, clip: &Clip, mut on_samples: impl FnMut(&[f32]) -> Result<()>) -> Result<Reading> {
        let needed = self.settings().sample_rate;
        let check = |rate| if rate < needed { Err(Error::RateTooLow { rate, needed }) } else { Ok(()) };
        let mut count = 0;
        let pass_on = |samples: &[f32]| {
            count += samples.len();
            on_samples(samples)
        };
        let warnings = match &clip.source {
            Source::LogMel(_) | Source::LogMelFile(_) => return Err(Error::NotSound),
            Source::Sound(audio) => {
                check(audio.rate())?;
                audio.to_mono(self.channel, needed)?.chunks(PIECE).try_for_each(pass_on)?;
                audio.warnings().to_vec()
            }
            Source::SoundFile(path) => {
                let mut reader = Reader::open(path, self.channel, None)?;
                check(reader.rate())?;
                read_at(&mut reader, needed, pass_on)?;
                reader.warnings().to_vec()
            }
        };
        Ok(Reading { seconds: count as f64 / f64::from(needed), warnings, ..Reading::default() })
    }
}
