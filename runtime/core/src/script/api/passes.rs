//! `ctx.enqueue`, `ctx.pass`, and the methods of the kept pass that this gives.

use framewright_compiler::graph::Aabb;
use framewright_schema::{Authored, Diagnostic, Shape};

use crate::{
    assets::{bad_declaration, require},
    pass::{Bounds, table::Datum},
    script::{
        host::{Hook, Host, State},
        luau::Raw,
        repeats::{Repeat, Request},
        vm::{Answer, Call, Library, Reply, functions},
    },
};

pub(super) const KEPT_METHODS: Library =
    functions![("setProperty", set_property), ("setBounds", set_bounds), ("setOrder", set_order)];

#[inline(always)]
pub(super) fn enqueue(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    require!(host.hook == Some(Hook::Render), "`ctx.enqueue` works only in `render`, which runs every frame");
    let table = call.only("ctx.enqueue")?;
    host.state.list.check_room(&host.loader.world.limits)?;
    if !table.raw.is_table()
        && let Some(number) = call.kept()
    {
        let (mut desk, kept) = host.desk();
        return kept.enqueue(number, &mut desk).map(|()| Reply::Nothing);
    }
    enqueue_table(host, call)
}

#[inline(never)]
fn enqueue_table(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let (table, site, State { list, repeats, .. }) = (call.field(0, "ctx.enqueue"), call.site(), &mut *host.state);
    let revision = list.revision();
    let is_original = match repeats.add(Request { table: &table.raw, site, revision }, list) {
        Repeat::Added => return Ok(Reply::Nothing),
        Repeat::Original => true,
        Repeat::Unique => false,
    };
    let request = Request { table: &table.raw, site, revision };
    let ((), shader) = host.desk().0.read(table, request.site, |writer| writer.finish())?;
    let State { list, repeats, .. } = &mut *host.state;
    let remembered = shader.filter(|_| is_original).and_then(|shader| repeats.keep(request, list, &shader));
    Ok(remembered.map_or(Reply::Nothing, |()| Reply::Pin))
}

pub(super) fn keep(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let (mut desk, kept) = host.desk();
    let (number, bytes) = kept.keep(call.only("ctx.pass")?, call.site(), &mut desk)?;
    Ok(Reply::Kept(number, bytes))
}

/// The pass that a method was called on.
#[inline(always)]
fn receiver(call: &Call<'_>) -> Result<u32, Diagnostic> {
    call.kept().ok_or_else(|| bad_declaration("call this method with `:`, not `.`".into()))
}

/// A value in a call's last arguments. Several stand for a list of them, which spares the script a table.
#[derive(Clone, Copy)]
enum Spread<'a> {
    One(Raw<'a>),
    Several(&'a [Raw<'a>]),
}

impl Authored for Spread<'_> {
    #[inline(always)]
    fn shape(&self) -> Shape {
        match self {
            Self::One(value) => value.shape(),
            Self::Several(values) => Shape::List(values.len()),
        }
    }

    #[inline(always)]
    fn item<R>(&self, index: usize, visit: impl FnOnce(&Self) -> R) -> R {
        visit(&Self::One(match self {
            Self::One(value) => value.item(index, |&item| item),
            Self::Several(values) => values.get(index).copied().unwrap_or(Raw::NIL),
        }))
    }

    #[inline(always)]
    fn quick_floats(&self, bits: &mut [u32]) -> bool {
        match self {
            Self::One(value) => value.quick_floats(bits),
            Self::Several(values) => Raw::all_floats(values, bits),
        }
    }

    #[cold]
    fn describe(&self) -> String {
        match self {
            Self::One(value) => value.describe(),
            Self::Several(values) => format!("{} values", values.len()),
        }
    }
}

fn set_property(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let (number, name) = (receiver(call)?, call.field(1, "name").text()?);
    let value = match call.args() {
        [_, _, values @ ..] if values.len() > 1 => Spread::Several(values),
        _ => Spread::One(call.arg(2)),
    };
    let (mut desk, kept) = host.desk();
    kept.set_property(number, (name, &value), || call.site(), &mut desk).map(Reply::of)
}

fn set_bounds(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let (number, min, max) = (receiver(call)?, call.field(1, "min"), call.field(2, "max"));
    if max.is_given() || (min.is_given() && !min.raw.is_map()) {
        let corners = Aabb { min: min.point()?.into(), max: max.point()?.into() };
        return host.state.kept.set_corners(number, corners).map(|()| Reply::Nothing);
    }
    let (desk, kept) = host.desk();
    kept.set_bounds(number, Bounds::read(call.field(1, "bounds"))?, &desk).map(|()| Reply::Nothing)
}

fn set_order(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let number = receiver(call)?;
    call.ends_after(2)?;
    host.state.kept.set_order(number, call.field(1, "order").number()?).map(|()| Reply::Nothing)
}
