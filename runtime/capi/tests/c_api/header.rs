//! The committed header.

use std::{fs, path::PathBuf, process::Command};

use framewright::schema::{Channel, Keyword, Phase};

fn path(file: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(file)
}

fn generate() -> String {
    let config = cbindgen::Config::from_file(path("cbindgen.toml")).unwrap();
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(path("src/lib.rs")).generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

#[test]
fn it_matches_the_sources_and_compiles_as_c_and_cpp() {
    let (file, header) = (path("include/framewright.h"), generate());
    if std::env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&file, &header).unwrap();
    }
    assert!(fs::read_to_string(&file).unwrap() == header, "run UPDATE_HEADER=1 ./x test --test c_api");
    for language in [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]] {
        let strict = ["-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror"];
        assert!(Command::new("cc").args(language).args(strict).arg(&file).status().unwrap().success(), "{language:?}");
    }
}

#[test]
fn every_call_states_its_ownership_and_threading() {
    let header = generate();
    let calls =
        header.split("\n\n").filter(|item| item.lines().any(|line| !line.contains("//") && line.contains("fw_")));
    assert!(calls.clone().count() > 40);
    calls.for_each(|call| assert!(call.contains("// Ownership: ") && call.contains("// Threading: "), "{call}"));
}

#[test]
fn phases_and_channels_have_the_numbers_that_the_library_reads() {
    let header = generate().replace('_', "");
    let channels = Channel::ALL[1..].iter().map(|channel| format!("CHANNEL{channel:?}")).enumerate();
    for (number, name) in Phase::ALL.iter().map(|phase| format!("PHASE{phase:?}")).enumerate().chain(channels) {
        assert!(header.contains(&format!("#define FW{} {number}\n", name.to_uppercase())), "{name}");
    }
}

#[test]
fn the_cmake_package_has_the_librarys_version() {
    let version = unsafe { crate::string(framewright_capi::fw_version()) };
    assert!(fs::read_to_string(path("CMakeLists.txt")).unwrap().contains(&format!("Framewright VERSION {version} ")));
}
