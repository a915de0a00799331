//! The compiler and the schema spell Vulkan's numbers without depending on ash. They must agree with it.

use framewright_schema::{Compare, Format, Keyword, StencilOp};
use framewright_vulkan::{convert, graph::*, vk};

/// Only the letters and digits of a name, in lower case.
fn plain(name: impl std::fmt::Debug) -> String {
    format!("{name:?}").to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}

fn unsuffixed(name: impl std::fmt::Debug) -> String {
    format!("{name:?}").replace("_KHR", "").replace("_EXT", "")
}

#[test]
fn stages_and_accesses_have_ash_s_values() {
    for (name, stage) in Stages::all().iter_names() {
        assert_eq!(unsuffixed(convert::stages(stage)), name);
    }
    for (name, access) in Access::all().iter_names() {
        assert_eq!(unsuffixed(convert::access(access)), name);
    }
}

#[test]
fn layouts_have_ash_s_values() {
    let pairs = [
        (Layout::UNDEFINED, vk::ImageLayout::UNDEFINED),
        (Layout::GENERAL, vk::ImageLayout::GENERAL),
        (Layout::COLOR_ATTACHMENT, vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL),
        (Layout::DEPTH_STENCIL_ATTACHMENT, vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL),
        (Layout::DEPTH_STENCIL_READ_ONLY, vk::ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL),
        (Layout::SHADER_READ_ONLY, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL),
        (Layout::TRANSFER_SRC, vk::ImageLayout::TRANSFER_SRC_OPTIMAL),
        (Layout::TRANSFER_DST, vk::ImageLayout::TRANSFER_DST_OPTIMAL),
        (Layout::RENDERING_LOCAL_READ, vk::ImageLayout::RENDERING_LOCAL_READ_KHR),
        (Layout::FRAGMENT_SHADING_RATE_ATTACHMENT, vk::ImageLayout::FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR),
        (Layout::PRESENT_SRC, vk::ImageLayout::PRESENT_SRC_KHR),
    ];
    pairs.into_iter().for_each(|(ours, theirs)| assert_eq!(convert::layout(ours), theirs));
}

#[test]
fn comparisons_and_stencil_operations_have_ash_s_values() {
    for &compare in Compare::ALL {
        assert_eq!(plain(convert::compare(compare)).replace("orequal", "equal"), plain(compare));
    }
    for &op in StencilOp::ALL {
        assert_eq!(plain(convert::stencil_op(op)).replace("and", ""), plain(op));
    }
}

#[test]
fn formats_have_ash_s_values() {
    for (index, &format) in Format::ALL.iter().enumerate() {
        let spelt_out = || {
            let name = format.name();
            let (channels, rest) = name.split_at(name.find(char::is_numeric).unwrap());
            let (bits, kind) = rest.split_at(rest.find(char::is_alphabetic).unwrap());
            let channels: String = channels.chars().map(|channel| format!("{channel}{bits}")).collect();
            channels + &kind.replace("unorm-srgb", "srgb").replace("float", "sfloat")
        };
        let expected = match format {
            Format::Bgr10a2Unorm => plain(vk::Format::A2R10G10B10_UNORM_PACK32),
            Format::Rgb10a2Unorm => plain(vk::Format::A2B10G10R10_UNORM_PACK32),
            Format::Rgb10a2Uint => plain(vk::Format::A2B10G10R10_UINT_PACK32),
            Format::Rg11b10Ufloat => plain(vk::Format::B10G11R11_UFLOAT_PACK32),
            Format::Rgb9e5Ufloat => plain(vk::Format::E5B9G9R9_UFLOAT_PACK32),
            Format::Depth16Unorm => plain(vk::Format::D16_UNORM),
            Format::Depth24Plus => plain(vk::Format::X8_D24_UNORM_PACK32),
            Format::Depth32Float => plain(vk::Format::D32_SFLOAT),
            Format::Depth24PlusStencil8 => plain(vk::Format::D24_UNORM_S8_UINT),
            Format::Depth32FloatStencil8 => plain(vk::Format::D32_SFLOAT_S8_UINT),
            _ => spelt_out(),
        };
        assert_eq!((plain(convert::format(format)), format.index()), (expected, Some(index)));
    }
}
