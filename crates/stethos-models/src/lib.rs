//! Networks for anomalous-sound detection.
