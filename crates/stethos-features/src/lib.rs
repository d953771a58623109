//! STFT and log-mel spectrograms, for whole clips and for streams.
