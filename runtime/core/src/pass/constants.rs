//! Reads a pass's `constants`, which choose a variant of its shader.

use std::sync::Arc;

use framewright_schema::{Constant, Diagnostic};

use super::{
    Drawing, PassList, Site,
    table::{Datum, Field},
};
use crate::assets::{Assets, ShaderAsset, bad_declaration};

#[inline(never)]
pub(super) fn find_variant<'t, D: Datum<'t>>(
    assets: &mut Assets,
    list: &mut PassList,
    drawing: Drawing<'_>,
    constants: Field<'t, D>,
    site: Option<Site>,
) -> Result<Arc<ShaderAsset>, Diagnostic> {
    let shader =
        drawing.shader().ok_or_else(|| bad_declaration("`constants` need a `shader` or one `material`".into()))?;
    for entry in constants.entries()? {
        let Field { name, raw } = constants.named(entry)?;
        Constant::read(&raw).map_err(|why| bad_declaration(format!("the constant `{name:.128}` {why}")))?;
    }
    let entries = || constants.raw.entries().into_iter().flatten();
    let given = || entries().filter_map(|(key, value)| Some((key.text()?, Constant::read(&value).ok()?)));
    let variant = assets.find_variant(assets.shader(shader.id).clone(), given)?;
    for warning in &variant.misfits {
        if list.is_new_warning(site, warning.code, &warning.message) {
            list.warnings.push(warning.clone().at(list.locate(site)));
        }
    }
    Ok(variant)
}
