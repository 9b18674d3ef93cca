fn main() {
    // `sqlx::migrate!` notices an edited migration by itself, but not a new one.
    println!("cargo::rerun-if-changed=../../migrations");
}
