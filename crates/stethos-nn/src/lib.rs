//! Fused, vectorised and repeatable neural-network layers for candle.
