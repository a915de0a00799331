//! Reads a pass's `constants`, which choose a variant of its shader.

use std::sync::Arc;

use framewright_schema::{Constant, Diagnostic};

use super::{
    Form, PassList, Writer,
    table::{Datum, Field},
};
use crate::assets::{Assets, ShaderAsset, bad_declaration};

#[inline(never)]
pub(super) fn find_variant<'t, D: Datum<'t>>(
    assets: &mut Assets,
    Writer { list, form, .. }: &mut Writer<'_>,
    constants: Field<'t, D>,
) -> Result<Arc<ShaderAsset>, Diagnostic> {
    let shader = form.shader.ok_or_else(|| bad_declaration("`constants` need a `shader` or one `material`".into()))?;
    for entry in constants.entries()? {
        let Field { name, raw } = constants.named(entry)?;
        Constant::read(&raw).map_err(|why| bad_declaration(format!("the constant `{name:.128}` {why}")))?;
    }
    let entries = || constants.raw.entries().into_iter().flatten();
    let given = || entries().filter_map(|(key, value)| Some((key.text()?, Constant::read(&value).ok()?)));
    let (site, can_wait) = (form.site, assets.in_background && !has_lasting_result(list, form, assets));
    let variant = assets.find_variant(assets.shader(shader).clone(), can_wait, given)?;
    for warning in &variant.misfits {
        if list.is_new_warning(site, warning.code, &warning.message) {
            list.warnings.push(warning.clone().at(list.locate(site)));
        }
    }
    Ok(variant)
}

/// Such a pass may be enqueued in one frame only, so what a stand-in drew would stay.
fn has_lasting_result(list: &PassList, form: &Form, assets: &Assets) -> bool {
    let is_persistent = |id| list.resources.live().iter().any(|resource| resource.id == id && resource.persistent);
    form.once || list.accesses(form, assets).any(|access| access.effect.writes() && is_persistent(access.resource))
}
