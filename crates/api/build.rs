//! Builds the console, and lists its files for `pages.rs` to embed. Where that fails, the relay is built without it.
//!
//! npm works on a copy in `OUT_DIR`, so a build writes nothing to the checkout.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

const PROJECT: &str = "../../web-admin";
const LOCK: &str = "package-lock.json";

/// Cargo runs this again only when one of them changes.
const SOURCES: [&str; 7] = [".npmrc", "index.html", "package.json", LOCK, "src", "tsconfig.json", "vite.config.ts"];

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    for source in SOURCES {
        println!("cargo::rerun-if-changed={PROJECT}/{source}");
    }
    let files = build_console(&out.join("web-admin")).unwrap_or_else(|error| {
        println!("cargo::warning=Building without the web console, which needs Node.js 20.19 or later and npm.");
        error.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
        println!("cargo::rerun-if-env-changed=PATH");
        String::new()
    });
    fs::write(out.join("console.rs"), format!("&[{files}]"))
}

fn build_console(console: &Path) -> io::Result<String> {
    if console.join("src").exists() {
        fs::remove_dir_all(console.join("src"))?;
    }
    for source in SOURCES {
        copy(&Path::new(PROJECT).join(source), &console.join(source))?;
    }
    let (lock, installed) = (fs::read(console.join(LOCK))?, console.join("node_modules/.installed-lock"));
    if !fs::read(&installed).is_ok_and(|installed| installed == lock) {
        npm(console, &["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    npm(console, &["run", "build"])?;
    let assets = fs::read_dir(console.join("dist/assets"))?.map(|file| Ok(file?.path()));
    assets.chain([Ok(console.join("dist/index.html"))]).map(|file| file.map(|file| embedding(&file))).collect()
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))
        });
    }
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::copy(from, to).map(drop)
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let failure = |cause: String| io::Error::other(format!("`npm {}` failed: {cause}", arguments.join(" ")));
    let output = Command::new("npm").args(arguments).current_dir(folder).output();
    match output.map_err(|error| failure(error.to_string()))? {
        output if output.status.success() => Ok(()),
        output => Err(failure(String::from_utf8_lossy(&output.stderr).into_owned())),
    }
}

/// As Rust: the pair of the file's name and its bytes.
fn embedding(file: &Path) -> String {
    format!("({:?}, include_bytes!({file:?})),", file.file_name().unwrap_or_default())
}
