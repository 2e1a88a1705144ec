//! The tests of `api`. The fuzz targets share `agreement` and `soundness`.

pub(crate) mod agreement;
#[cfg(test)]
mod charges;
#[cfg(test)]
mod json;
#[cfg(test)]
mod session;
#[cfg(test)]
mod sizes;
pub(crate) mod soundness;
