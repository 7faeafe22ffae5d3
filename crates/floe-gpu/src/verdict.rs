//! Whether a driver has accepted some code. A native one knows at once, and a browser says so later.

use std::{
    fmt,
    pin::Pin,
    sync::{Mutex, PoisonError},
    task::{Context, Poll, Waker},
};

/// The driver's words, if it refuses.
type Refusal = Option<String>;

enum State {
    Awaited(Pin<Box<dyn Future<Output = Refusal> + Send>>),
    Given(Refusal),
}

pub(crate) struct Verdict(Mutex<State>);

impl Verdict {
    /// Makes something, and keeps any error in that from the host's handler, which by default panics.
    pub fn on<T>(device: &wgpu::Device, make: impl FnOnce() -> T) -> (T, Self) {
        let outer = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let inner = device.push_error_scope(wgpu::ErrorFilter::Internal);
        let made = make();
        let (internal, invalid) = (inner.pop(), outer.pop());
        // The outer scope catches what follows from an error in the inner one.
        let refusal = async { internal.await.or(invalid.await).map(|error| error.to_string()) };
        (made, Self(Mutex::new(State::Awaited(Box::pin(refusal)))))
    }

    pub fn poll(&self) -> Poll<Refusal> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let refusal = match &mut *state {
            State::Given(refusal) => return Poll::Ready(refusal.clone()),
            State::Awaited(future) => {
                std::task::ready!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())))
            }
        };
        *state = State::Given(refusal.clone());
        Poll::Ready(refusal)
    }
}

impl fmt::Debug for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.poll().fmt(formatter)
    }
}
