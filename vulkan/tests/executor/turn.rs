//! Debian 12's validation layer can crash when one thread opens a device while another uses one.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Waits until no other test of this process can have a validated device. The turn lasts until this test's thread ends.
pub fn wait_for_the_layer() {
    static LAYER: Mutex<()> = Mutex::new(());
    thread_local!(static TURN: MutexGuard<'static, ()> = LAYER.lock().unwrap_or_else(PoisonError::into_inner));
    TURN.with(|_| ());
}
