#![doc = include_str!("../README.md")]

pub mod activity;
pub mod autoencoder;
pub mod mobilenet;
