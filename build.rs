fn main() {
    // `include_dir!` embeds these directories but cannot tell Cargo to watch them.
    println!("cargo::rerun-if-changed=problems");
    println!("cargo::rerun-if-changed=testdata");

    // `confines` selects the Linux sandbox, on the processors whose system calls it knows.
    let setting = |name| std::env::var(name).unwrap_or_default();
    let is_known =
        ["x86_64", "aarch64", "riscv64"].contains(&setting("CARGO_CFG_TARGET_ARCH").as_str());
    println!("cargo::rustc-check-cfg=cfg(confines, forks)");
    if setting("CARGO_CFG_TARGET_OS") == "linux"
        && is_known
        && setting("CARGO_FEATURE_PORTABLE").is_empty()
    {
        println!("cargo::rustc-cfg=confines");
        // Warm starts need a few instructions for each processor.
        if setting("CARGO_CFG_TARGET_ARCH") != "riscv64" {
            println!("cargo::rustc-cfg=forks");
        }
    }
}
