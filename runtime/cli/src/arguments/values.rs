//! Reads the values of options.

use std::path::{Path, PathBuf};

use framewright::{
    project::check_replaceable,
    schema::{Channel, Keyword, Limits},
};

/// A path's extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Refuses a file that cannot be written before any time is spent on its contents. No `extensions` allows any.
pub(super) fn output(extensions: &'static [&str]) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| {
        let path = PathBuf::from(text);
        if !extensions.is_empty() && !extensions.contains(&extension(&path).as_str()) {
            return Err(format!("the name must end in one of .{}", extensions.join(", .")));
        }
        match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            Some(folder) => Err(format!("the folder `{}` does not exist", folder.display())),
            None => check_replaceable(&path).map(|()| path).map_err(|error| error.to_string()),
        }
    }
}

pub(super) fn size(text: &str) -> Result<[u32; 2], String> {
    let most = Limits::default().image_side;
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=most).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("write a width and a height from 1 to {most}, such as 1280x720"))
}

pub(super) fn exposure(text: &str) -> Result<f32, String> {
    let factor = text.trim().parse().ok().filter(|factor: &f32| factor.is_finite() && *factor >= 0.0);
    factor.ok_or("write a factor from 0 up, such as 0.005; it is not in stops".into())
}

pub(super) fn channel(text: &str) -> Result<Channel, String> {
    Channel::from_name(&format!("@scene.{text}")).map_or_else(|| Channel::parse(text), Ok)
}

pub(super) fn budget(text: &str) -> Result<(String, f64), String> {
    let parts =
        text.rsplit_once('=').and_then(|(pass, time)| Some((pass.into(), time.trim_end_matches("ms").parse().ok()?)));
    parts
        .filter(|&(_, time): &(String, f64)| time >= 0.0)
        .ok_or("write a pass's name and milliseconds, such as blur=0.5".into())
}
