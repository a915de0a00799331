//! Programs that were built against the released header keep working.

use std::{collections::BTreeMap, fmt::Write};

use framewright_capi::{boundary::Versioned, *};

const RELEASED: &str = include_str!("../released.h");

macro_rules! first_sizes {
    ($($name:ident)+) => { BTreeMap::from([$((stringify!($name), <$name>::FIRST_SIZE)),+]) };
}

/// Has a C compiler compare the two headers, with `Old` in front of the released one's names.
#[test]
fn its_prototypes_constants_offsets_and_sizes_still_hold() {
    let first_sizes = first_sizes!(
        FwBound FwCamera FwCameraState FwChannelDesc FwChannelImage FwDeviceDesc FwDiagnostic FwEnvironment FwFrame
        FwHostMesh FwLight FwMemoryBlock FwMemoryRequest FwMeshData FwNativePass FwObject FwOptions FwPassContext
        FwPassReport FwRendererDesc FwRequirements FwResourceDesc FwShadow FwTextureDesc FwUse
    );
    let renamed = RELEASED.replace("Fw", "OldFw").replace("FW_", "OLD_FW_").replace("fw_", "old_fw_");
    let (mut program, mut claims, mut inside) = (format!("#include <framewright.h>\n{renamed}"), Vec::new(), None);
    for line in RELEASED.lines().skip(1) {
        match (inside, line.split_whitespace().collect::<Vec<_>>().as_slice()) {
            (None, ["#define", name, ..]) => claims.push(format!("{name} == OLD_{name}")),
            (None, ["typedef", "struct", name, "{"]) => inside = Some(*name),
            // Declaring a function or a type again is an error unless the two agree.
            (None, _) => writeln!(program, "{line}").unwrap(),
            (Some(name), ["}", _]) => {
                let least = first_sizes.get(name).map_or(format!("sizeof({name})"), usize::to_string);
                claims.push(format!("sizeof(Old{name}) == {least}"));
                inside = None;
            }
            (Some(name), words) => {
                let field = words.last().unwrap().trim_start_matches('*').split(['[', ';']).next().unwrap();
                claims.push(format!("offsetof({name}, {field}) == offsetof(Old{name}, {field})"));
                claims.push(format!("sizeof((({name} *)0)->{field}) == sizeof(((Old{name} *)0)->{field})"));
            }
        }
    }
    assert!(claims.len() > 400);
    claims.iter().for_each(|claim| writeln!(program, "_Static_assert({claim}, \"{claim}\");").unwrap());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, program).unwrap();
    assert!(crate::header::compiler().args(["-xc", "-std=c11"]).arg(file.path()).status().unwrap().success());
}
