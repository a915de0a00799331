//! The committed headers.

use std::{fs, path::PathBuf, process::Command};

use framewright::schema::{Channel, Keyword, Phase};

fn path(file: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(file)
}

/// Each crate's folder and its header.
const HEADERS: [(&str, &str); 2] = [("../native", "framewright_native.h"), (".", "framewright.h")];

fn generate(folder: &str) -> String {
    let config = cbindgen::Config::from_file(path(folder).join("cbindgen.toml")).unwrap();
    let (source, mut header) = (path(folder).join("src/lib.rs"), Vec::new());
    cbindgen::Builder::new().with_config(config).with_src(source).generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

/// Both headers, as the sources have them now.
pub fn both() -> String {
    HEADERS.map(|(folder, _)| generate(folder)).concat()
}

/// A strict C compiler that finds both headers.
pub fn compiler() -> Command {
    let mut command = Command::new("cc");
    command.args(["-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror"]);
    command.args(HEADERS.map(|(folder, _)| format!("-I{}", path(folder).join("include").display())));
    command
}

#[test]
fn they_match_the_sources_and_compile_as_c_and_cpp() {
    for (folder, name) in HEADERS {
        let (file, header) = (path(folder).join("include").join(name), generate(folder));
        if std::env::var_os("UPDATE_HEADER").is_some() {
            fs::write(&file, &header).unwrap();
        }
        assert!(fs::read_to_string(&file).unwrap() == header, "run UPDATE_HEADER=1 ./x test --test c_api");
        for language in [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]] {
            assert!(compiler().args(language).arg(&file).status().unwrap().success(), "{name} {language:?}");
        }
    }
}

#[test]
fn every_call_states_its_ownership_and_threading() {
    let header = both();
    let calls =
        header.split("\n\n").filter(|item| item.lines().any(|line| !line.contains("//") && line.contains("fw_")));
    assert!(calls.clone().count() > 40);
    calls.for_each(|call| assert!(call.contains("// Ownership: ") && call.contains("// Threading: "), "{call}"));
}

#[test]
fn phases_and_channels_have_the_numbers_that_the_library_reads() {
    let header = both().replace('_', "");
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
