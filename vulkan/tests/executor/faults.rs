//! Each call that can fail on a borrowed device does, in turn.

use framewright_vulkan::*;

use crate::{
    mock::{self, Mock, STATE},
    rig::*,
    workloads::*,
};

/// Runs the workload on a fresh borrow for each call that can fail, and gives how many there were.
fn fail_each_call(result: vk::Result, after: impl Fn(&mut Rig, &mut Everything, Error)) -> usize {
    let mut rig = Rig::new();
    for successes in 0.. {
        let host = mock::lend(rig.gpu.device(), Mock::default());
        STATE.with_borrow_mut(|state| state.fault = Some((successes, result)));
        let Ok(device) = (unsafe { Device::borrow(host) }) else { continue };
        (rig.executor, rig.device) = (Executor::new(&device), device);
        let mut everything = Everything::default();
        let outcome = everything.submit(&mut rig);
        let untouched = STATE.with_borrow_mut(|state| state.fault.take()).is_some();
        match outcome {
            Err(error) => after(&mut rig, &mut everything, error),
            // The allocator tries a second type of memory for uploads.
            Ok(_) => everything.check(&mut rig),
        }
        rig.gpu.begin().unwrap();
        rig.wait();
        drop(everything);
        rig.executor = Executor::new(rig.gpu.device());
        assert_eq!(rig.device.footprint(), Footprint::default(), "after {successes} calls");
        if untouched {
            return successes;
        }
    }
    unreachable!("the workload makes a finite number of calls")
}

#[test]
fn after_running_out_of_memory_the_next_frame_succeeds_and_nothing_leaks() {
    let calls = fail_each_call(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, |rig, everything, error| {
        assert_eq!(error, Error::OutOfMemory);
        everything.submit(rig).unwrap();
        everything.check(rig);
    });
    assert!(calls > 30, "{calls}");
}

#[test]
fn losing_the_device_anywhere_is_an_error_and_nothing_leaks() {
    let lost = std::cell::Cell::new(0);
    let calls = fail_each_call(vk::Result::ERROR_DEVICE_LOST, |_, _, error| {
        assert!(matches!(error, Error::DeviceLost | Error::OutOfMemory), "{error}");
        lost.set(lost.get() + usize::from(error == Error::DeviceLost));
    });
    assert!(lost.get() > calls / 2);
}
