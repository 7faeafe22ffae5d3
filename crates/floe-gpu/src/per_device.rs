//! What all users of one device share, for as long as any of them holds it.

use std::{
    pin::pin,
    sync::{Arc, Mutex, PoisonError, Weak},
    task::{Context, Poll, Waker},
};

/// A weak cache: at most one value for each device and key. It keeps neither values nor devices alive.
#[derive(Debug)]
pub struct PerDevice<K, V>(Mutex<Vec<(K, Weak<OnDevice<V>>)>>);

/// A value of a [`PerDevice`], which it dereferences to.
#[derive(Debug)]
pub struct OnDevice<V> {
    device: wgpu::Device,
    value: V,
}

impl<V> OnDevice<V> {
    /// The device that it was made for.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }
}

impl<V> std::ops::Deref for OnDevice<V> {
    type Target = V;

    fn deref(&self) -> &V {
        &self.value
    }
}

impl<K: PartialEq, V> PerDevice<K, V> {
    /// An empty cache.
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// The value that somebody holds, or else a new one. The whole cache is locked while `make` runs, so leave slow
    /// work to a `OnceLock` in the value.
    pub fn get(&self, device: &wgpu::Device, key: K, make: impl FnOnce() -> V) -> Arc<OnDevice<V>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|(_, value)| value.strong_count() > 0);
        let mut alike = known.iter().filter(|(own, _)| *own == key).filter_map(|(_, value)| value.upgrade());
        alike.find(|value| is_same(&value.device, device)).unwrap_or_else(|| {
            let value = Arc::new(OnDevice { device: device.clone(), value: make() });
            known.push((key, Arc::downgrade(&value)));
            value
        })
    }
}

impl<K: PartialEq, V> Default for PerDevice<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

/// wgpu's `==` compares ids, which each `Instance` counts from zero, so it takes the first devices of two instances for
/// one. Only handles of the same device share their error scopes: this sees whether one catches a mistake of the other's.
fn is_same(known: &wgpu::Device, other: &wgpu::Device) -> bool {
    // A browser's devices differ by `==`, and its error scopes answer late.
    if known != other || cfg!(target_arch = "wasm32") {
        return known == other;
    }
    let fallback = other.push_error_scope(wgpu::ErrorFilter::Validation);
    let witness = known.push_error_scope(wgpu::ErrorFilter::Validation);
    drop(other.create_buffer(&wgpu::BufferDescriptor {
        label: Some("floe device probe"),
        size: 4,
        usage: wgpu::BufferUsages::empty(),
        mapped_at_creation: false,
    }));
    let caught = pin!(witness.pop()).poll(&mut Context::from_waker(Waker::noop()));
    drop(fallback);
    matches!(caught, Poll::Ready(Some(_)))
}
