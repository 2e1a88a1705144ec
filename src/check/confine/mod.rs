//! Gives up every right that a `sandbox::Confined` does not list, where the system can do that.

cfg_select! {
    all(
        target_os = "linux",
        target_endian = "little",
        any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64"),
    ) => {
        mod calls;
        mod linux;
        pub(super) use self::linux::{ensure_available, exec, system_secrets};
    }
    _ => {
        mod elsewhere;
        pub(super) use self::elsewhere::{ensure_available, exec, system_secrets};
    }
}
