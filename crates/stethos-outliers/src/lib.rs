//! Outlier scores, score fusion and thresholds that need healthy data alone.
