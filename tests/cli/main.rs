//! Tests that drive the binary as a user does. They share one crate, so that it is linked once.

#![allow(clippy::unwrap_used)]

mod pages;
mod support;
