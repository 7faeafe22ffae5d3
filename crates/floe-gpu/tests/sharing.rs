//! Kernels are compiled once for each device.

use std::{
    pin::pin,
    sync::Arc,
    task::{Context, Poll, Waker},
};

use floe_gpu::{Kernel, Library, PerDevice};

/// Each is the first of its own instance, so wgpu takes them all for equal.
fn device() -> wgpu::Device {
    fn now<T>(future: impl Future<Output = T>) -> T {
        match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(value) => value,
            Poll::Pending => panic!("native wgpu answers at once"),
        }
    }
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = now(instance.request_adapter(&Default::default())).unwrap();
    now(adapter.request_device(&Default::default())).unwrap().0
}

fn kernel(device: &wgpu::Device, entry: &str, flags: &[&str]) -> Kernel {
    let text = "var<storage, read_write> sum: u32;
        @compute @workgroup_size(1) fn set_sum() { @if(TWO) sum = 2u; @else sum = 1u; }
        @compute @workgroup_size(1) fn clear() { sum = 0u; }";
    let shader = Library::default().with("sums", text).shader("sums", &["set_sum", "clear"], flags);
    Kernel::new(device, &shader.compile(device), entry)
}

#[test]
fn the_same_code_on_the_same_device_is_one_kernel() {
    let (device, other) = (device(), device());
    let first = kernel(&device, "set_sum", &[]);
    assert!(first == kernel(&device.clone(), "set_sum", &[]));
    assert!(first != kernel(&device, "clear", &[]));
    assert!(first != kernel(&device, "set_sum", &["TWO"]));
    assert!(first != kernel(&other, "set_sum", &[]));
}

#[test]
fn a_value_lasts_for_as_long_as_it_is_held() {
    let (device, cache) = (device(), PerDevice::new());
    let held = cache.get(&device, (), || 1);
    assert_eq!(**cache.get(&device, (), || 2), 1);
    let weak = Arc::downgrade(&held);
    drop(held);
    assert!(weak.upgrade().is_none());
    assert_eq!(**cache.get(&device, (), || 3), 3);
}
