//! Rust, Luau and the drivers all assume the default floating-point mode: no traps, rounding to nearest, and denormals
//! kept. Engines often run with another. Threads that start inside a call inherit the mode that is set here.

/// Runs `work` in the default mode, and then puts the host's back. It must not unwind.
pub(crate) fn with_default<T>(work: impl FnOnce() -> T) -> T {
    /// The compiler takes arithmetic to have no side effects, and only a call keeps it between the two switches.
    #[inline(never)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    let hosts = replace(DEFAULT);
    let result = apart(work);
    replace(hosts);
    result
}

cfg_select! {
    any(target_arch = "x86", target_arch = "x86_64") => {
        /// SSE's control and status register, and the control word of the x87, which the C library still uses.
        type Mode = (u32, u16);

        /// Windows starts the x87 with double precision, and other systems with extended precision.
        const DEFAULT: Mode = (0x1f80, if cfg!(target_env = "msvc") { 0x027f } else { 0x037f });

        fn replace((sse, x87): Mode) -> Mode {
            let mut old: Mode = (0, 0);
            // SAFETY: each pointer is to a value of the register's size, and each mode is the default or the host's.
            unsafe {
                std::arch::asm!("stmxcsr [{}]", "fnstcw [{}]", in(reg) &raw mut old.0, in(reg) &raw mut old.1);
                std::arch::asm!("ldmxcsr [{}]", in(reg) &raw const sse);
                if old.1 != x87 {
                    // The x87 would trap on a flag that was raised while its trap was off.
                    std::arch::asm!("fnclex", "fldcw [{}]", in(reg) &raw const x87);
                }
            }
            old
        }
    }
    target_arch = "aarch64" => {
        /// The floating-point control register.
        const DEFAULT: u64 = 0;

        fn replace(mode: u64) -> u64 {
            let old;
            // SAFETY: the mode is the default or the host's.
            unsafe { std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) mode) };
            old
        }
    }
    _ => {
        const DEFAULT: () = ();

        fn replace((): ()) {}
    }
}
