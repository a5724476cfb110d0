fn main() {
    // `include_dir!` embeds these directories but cannot tell Cargo to watch them.
    println!("cargo::rerun-if-changed=problems");
    println!("cargo::rerun-if-changed=testdata");
}
