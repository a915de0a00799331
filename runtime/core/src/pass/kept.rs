//! Passes that a script keeps from frame to frame.
//!
//! A kept pass is its values and a *recipe*: the rest of its table, which all passes from the same line with the same
//! rest share. The first of them that a hook uses reads the recipe into a form, so names always mean what they mean
//! now, whatever was reloaded or replaced. The values stay packed until a setter, or a new shader, changes them.

use std::{hash::BuildHasher, sync::Arc};

use framewright_compiler::graph::{Aabb, Span};
use framewright_schema::{Authored, Code, Diagnostic, Shape, route};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    Bounds, CheckedPass, Desk, Finder, PassList, Routed, Site,
    form::Values,
    list::{KeptUniform, check_place},
    read::entity_ids,
    table::{Allowance, Datum, Field, Tree},
};
use crate::assets::{ShaderAsset, bad_declaration};

/// What a recipe came to when it was last read.
struct Reading {
    /// The list's [revision](PassList::revision) at the time.
    revision: u64,
    /// A pass of its form, with no values of its own.
    blank: CheckedPass,
    shader: Arc<ShaderAsset>,
    has_material: bool,
    /// The uniform that values are packed over: the shader's defaults, or the material's values.
    base: Vec<u8>,
    /// Rises when `shader` or `base` changes, which makes every packed uniform stale.
    edition: u32,
}

#[derive(Default)]
struct Recipe {
    table: Tree,
    site: Option<Site>,
    users: u32,
    reading: Option<Reading>,
}

#[derive(Default)]
struct Kept {
    recipe: u32,
    /// The edition of the recipe that its uniform was packed for, or 0 before the first.
    edition: u32,
    /// Where it was last put among the frame's passes.
    place: u32,
    order: f64,
    bounds: Option<Aabb>,
    margin: u16,
    /// The ids of the entities whose box it takes as its bounds.
    around: Option<Vec<String>>,
    name: Option<Box<str>>,
    values: Vec<Given>,
    /// The shader that its uniform was packed for.
    shader: Option<Arc<ShaderAsset>>,
    /// A bit for each of that shader's properties whose latest value is only in the uniform. `values` is rarely in the
    /// processor's cache, so a setter leaves it alone if it can.
    unsaved: u64,
}

/// A property as it was given, so that it can be packed for another shader.
struct Given {
    name: Box<str>,
    value: Tree,
    /// Its index in the shader that it was last packed for, if that declares it.
    index: Option<u32>,
}

/// Items by number, where the number of one that was removed is used again.
#[derive(Default)]
struct Slab<T> {
    items: Vec<T>,
    free: Vec<u32>,
}

impl<T: Default> Slab<T> {
    fn insert(&mut self, item: T) -> u32 {
        let number = self.free.pop().unwrap_or(self.items.len() as u32);
        self.items.resize_with(self.items.len().max(number as usize + 1), T::default);
        self.items[number as usize] = item;
        number
    }

    fn remove(&mut self, number: u32) -> T {
        self.free.push(number);
        std::mem::take(&mut self.items[number as usize])
    }
}

/// One script's kept passes, by number.
#[derive(Default)]
pub(crate) struct KeptPasses {
    passes: Slab<Kept>,
    recipes: Slab<Recipe>,
    by_hash: FxHashMap<u64, u32>,
    recipe_bytes: usize,
}

impl Recipe {
    fn hash(&self) -> u64 {
        FxBuildHasher.hash_one((&self.table, self.site))
    }

    /// What it means now.
    #[inline(always)]
    fn current(&mut self, desk: &mut Desk<'_, impl Finder>) -> Result<&Reading, Diagnostic> {
        let revision = desk.list.revision();
        if self.reading.as_ref().is_none_or(|reading| reading.revision != revision) {
            return self.read(desk);
        }
        self.reading.as_ref().ok_or_else(needs_a_shader)
    }

    #[inline(never)]
    fn read(&mut self, desk: &mut Desk<'_, impl Finder>) -> Result<&Reading, Diagnostic> {
        desk.list.check_room(desk.budget.limits)?;
        let read = desk.read(Field { name: "ctx.pass", raw: &self.table }, self.site, |writer| writer.finish_form());
        let (blank, shader) = read.map_err(|error| outdated(error, self.site, desk.list))?;
        let shader = shader.ok_or_else(needs_a_shader)?;
        let (revision, base) = (desk.list.revision(), desk.list.uniform(&blank));
        let mut reading = self.reading.take().unwrap_or_else(|| Reading {
            revision,
            blank,
            shader: shader.clone(),
            has_material: desk.list.form(&blank).material.is_some(),
            base: base.to_vec(),
            edition: 1,
        });
        if !Arc::ptr_eq(&reading.shader, &shader) || reading.base != base {
            base.clone_into(&mut reading.base);
            reading.edition = reading.edition.wrapping_add(1).max(1);
        }
        Ok(self.reading.insert(Reading { revision, blank, shader, ..reading }))
    }
}

#[cold]
fn needs_a_shader() -> Diagnostic {
    bad_declaration("a kept pass needs a `shader` or a `material`".into())
}

/// Says that an error comes from a change since the pass was made.
#[cold]
fn outdated(error: Diagnostic, site: Option<Site>, list: &PassList) -> Diagnostic {
    let line = list.locate(site).map_or(String::new(), |at| format!(" at {}:{}", at.file, at.line));
    match error.code {
        Code::ScriptLimit => error,
        _ => {
            Diagnostic { message: format!("the pass that was kept{line} no longer works: {}", error.message), ..error }
        }
    }
}

impl Kept {
    /// Gives the frame's pass a copy of the uniform if this one is in the frame already, so that it can change.
    #[inline(always)]
    fn detach(&self, number: u32, list: &mut PassList) {
        if let Some(&pass) = list.passes.get(self.place as usize).filter(|pass| pass.values == Values::Kept(number)) {
            list.passes[self.place as usize].values = Values::steady(list.own_uniform(&pass));
        }
    }

    #[inline(always)]
    fn confine<'t>(&mut self, bounds: Bounds<'t, impl Datum<'t>>, allowance: &Allowance) -> Result<(), Diagnostic> {
        check_place(bounds.corners.as_ref(), 0.0)?;
        match bounds.entities {
            Some(entities) => self.follow(entities, allowance)?,
            None => self.around = None,
        }
        (self.bounds, self.margin) = (bounds.corners, bounds.margin);
        Ok(())
    }

    /// Keeps the entities' ids. It allocates nothing if it had as many, as long.
    #[inline(never)]
    fn follow<'t>(&mut self, entities: Field<'t, impl Datum<'t>>, allowance: &Allowance) -> Result<(), Diagnostic> {
        entity_ids(entities)?.try_for_each(|id| allowance.spend(size_of::<String>() + id?.len()))?;
        let (ids, around) = (entity_ids(entities)?, self.around.get_or_insert_default());
        around.resize_with(ids.len(), String::new);
        ids.flatten().zip(around).for_each(|(id, kept)| id.clone_into(kept));
        Ok(())
    }

    /// Where it holds the value of a property.
    fn given(&mut self, name: &str, index: usize) -> &mut Tree {
        let position = self.values.iter().position(|given| *given.name == *name).unwrap_or_else(|| {
            self.values.push(Given { name: name.into(), value: Tree::Nil, index: Some(index as u32) });
            self.values.len() - 1
        });
        &mut self.values[position].value
    }

    /// Reads the unsaved values back from its uniform.
    fn save(&mut self, uniform: &[u8]) {
        let (shader, unsaved) = (self.shader.take(), std::mem::take(&mut self.unsaved));
        let Some(ShaderAsset { schema: Some(schema), compiled: Some(compiled), .. }) = shader.as_deref() else {
            return;
        };
        for (index, property) in schema.properties.iter().enumerate().filter(|&(index, _)| unsaved & bit(index) != 0) {
            let words = bytemuck::pod_collect_to_vec(&uniform[compiled.material.place(index)]);
            *self.given(&property.name, index) = property.decode(&words).into();
        }
    }

    #[inline(never)]
    fn pack(&mut self, number: u32, reading: &Reading, list: &mut PassList) -> Result<(), Diagnostic> {
        let KeptUniform { bytes, memo } = &mut list.kept[number as usize];
        self.save(bytes);
        bytes.clone_from(&reading.base);
        memo.set(None);
        let site = list.form(&reading.blank).site;
        for Given { name, value, index } in &mut self.values {
            let packed = property(name, reading, site, list).and_then(|found| {
                *index = found.map(|index| index as u32);
                found.map_or(Ok(()), |index| list.set_property(&reading.shader, Values::Kept(number), index, &&*value))
            });
            packed.map_err(|error| outdated(error, site, list))?;
        }
        (self.edition, self.shader) = (reading.edition, Some(reading.shader.clone()));
        Ok(())
    }
}

/// A property's bit in [`Kept::unsaved`], or 0 if there is no room for it.
#[inline(always)]
fn bit(index: usize) -> u64 {
    1u64.unbounded_shl(index as u32)
}

/// The index of the property that `key` sets. If nothing reads it, that draws a warning at `site`.
#[inline(always)]
fn property(
    key: &str,
    reading: &Reading,
    site: Option<Site>,
    list: &mut PassList,
) -> Result<Option<usize>, Diagnostic> {
    match list.route(&reading.shader, (reading.blank.name, site), key, false) {
        Routed::Property(index) => Ok(Some(index)),
        Routed::Nowhere => Ok(None),
        _ => Err(bad_declaration(format!("`{key}` is a slot and not a property; keep a pass for each resource"))),
    }
}

impl KeptPasses {
    /// Checks a table and keeps it. It gives the pass's number, and roughly the bytes that it can come to take.
    pub fn keep<'t>(
        &mut self,
        table: Field<'t, impl Datum<'t>>,
        site: Option<Site>,
        desk: &mut Desk<'_, impl Finder>,
    ) -> Result<(u32, usize), Diagnostic> {
        let (order, shader) = desk.read(table, site, |it| it.check().map(|()| it.order))?;
        let mut kept = Kept { order, ..Kept::default() };
        kept.confine(Bounds::read(Field { name: "bounds", raw: table.raw.get("bounds") })?, desk.finder.allowance())?;
        let mut table = Tree::copy(table.raw, desk.finder.allowance())?;
        let (name, mut properties) = (table.take("name"), table.take("properties"));
        table.extract(|key, _| matches!(key.text(), Some("order" | "bounds")));
        let values = properties.extract(|_, value| value.is_numeric());
        table.set("properties", properties);

        // Setters can come to give every property, and a number takes more room in a tree than in the uniform.
        let words = shader.as_ref().map_or(0, |shader| shader.default_uniform().len()) / size_of::<u32>();
        let given: usize = values.iter().map(|(key, value)| key.bytes() + value.bytes()).sum();
        let most = given.max(words * (size_of::<Tree>() + size_of::<u32>()));
        let mut bytes = size_of::<Kept>() + size_of::<KeptUniform>() + name.bytes() + most;
        desk.finder.allowance().spend(bytes - given)?;

        let schema = shader.as_ref().and_then(|shader| shader.schema.as_deref());
        let named = |(key, value): (Tree, Tree)| {
            Some(Given { name: route(schema, key.text()?, false).1.into(), value, index: None })
        };
        let values = values.into_iter().filter_map(named).collect();
        let before = self.recipe_bytes;
        let recipe = self.share(Recipe { table, site, users: 1, reading: None }, desk.budget.limits.vm_bytes)?;
        bytes += self.recipe_bytes - before;
        let name = name.text().map(Box::from);
        let number = self.passes.insert(Kept { recipe, name, values, ..kept });
        desk.list.kept.resize_with(self.passes.items.len(), KeptUniform::default);
        Ok((number, bytes))
    }

    /// The number of a recipe like this one.
    fn share(&mut self, recipe: Recipe, most_bytes: usize) -> Result<u32, Diagnostic> {
        let hash = recipe.hash();
        if let Some(&number) = self.by_hash.get(&hash)
            && let known = &mut self.recipes.items[number as usize]
            && (&known.table, known.site) == (&recipe.table, recipe.site)
        {
            known.users += 1;
            return Ok(number);
        }
        self.recipe_bytes += recipe.table.bytes();
        if self.recipe_bytes > most_bytes {
            let message = format!("it keeps more than {} MiB of passes", most_bytes >> 20);
            return Err(Diagnostic::new(Code::ScriptLimit, message));
        }
        let number = self.recipes.insert(recipe);
        self.by_hash.insert(hash, number);
        Ok(number)
    }

    /// Frees a pass that the script can no longer reach. It must not be in `list`'s frame.
    pub fn forget(&mut self, number: u32, list: &mut PassList) {
        list.kept[number as usize] = KeptUniform::default();
        let shared = self.passes.remove(number).recipe;
        let users = &mut self.recipes.items[shared as usize].users;
        *users -= 1;
        if *users == 0 {
            let recipe = self.recipes.remove(shared);
            self.recipe_bytes -= recipe.table.bytes();
            self.by_hash.remove(&recipe.hash());
        }
    }

    /// Adds a pass to the frame, with the values that it has now.
    #[inline(always)]
    pub fn enqueue(&mut self, number: u32, desk: &mut Desk<'_, impl Finder>) -> Result<(), Diagnostic> {
        let kept = &mut self.passes.items[number as usize];
        let (reading, list) = (self.recipes.items[kept.recipe as usize].current(desk)?, &mut *desk.list);
        kept.detach(number, list);
        if kept.edition != reading.edition {
            kept.pack(number, reading, list)?;
        }
        let first_override = list.overrides.len();
        if reading.has_material {
            list.overrides.extend(kept.values.iter().filter_map(|given| given.index));
        }
        let name = kept.name.as_ref().map_or(reading.blank.name, |name| list.add_text(&[name]));
        let (values, order, bounds) = (Values::Kept(number), kept.order, kept.bounds);
        kept.place = list.passes.len() as u32;
        let overrides = Span::between(first_override, list.overrides.len());
        list.add(CheckedPass { name, values, order, bounds, margin: kept.margin, ..reading.blank }, overrides);
        if let Some(ids) = &kept.around {
            let known = &desk.budget.frame.entities;
            let entities = list.add_entities(ids.iter().filter_map(|id| known.get(id).copied().map(Ok)))?;
            list.surround(entities);
        }
        Ok(())
    }

    /// Sets a property, and says whether the shader has it. `site` gives the line for a warning.
    #[inline]
    pub fn set_property(
        &mut self,
        number: u32,
        (key, value): (&str, &impl Authored),
        site: impl FnOnce() -> Option<Site>,
        desk: &mut Desk<'_, impl Finder>,
    ) -> Result<bool, Diagnostic> {
        let kept = &mut self.passes.items[number as usize];
        let (reading, list) = (self.recipes.items[kept.recipe as usize].current(desk)?, &mut *desk.list);
        let Some(schema) = reading.shader.schema.as_deref() else { return Ok(false) };
        let declared = schema.property(key).map_or_else(|| property(key, reading, site(), list), |it| Ok(Some(it)));
        let Some(index) = declared? else { return Ok(false) };
        kept.detach(number, list);
        let is_stale = kept.edition != reading.edition;
        if is_stale {
            kept.save(&list.kept[number as usize].bytes);
        }
        // A uniform that is stale may be too short, and then this only checks the value.
        list.set_property(&reading.shader, Values::Kept(number), index, value)?;
        list.kept[number as usize].memo.set(None);
        // The value can be read back as it was given if nothing was filled in, such as a colour's alpha.
        let given_words = if let Shape::List(length) = value.shape() { length } else { 1 };
        let is_verbatim = reading.shader.unpadded(index).is_some_and(|words| words.len() == given_words);
        // A material can make the uniform stale in every frame, and saving allocates.
        if !is_stale && !reading.has_material && bit(index) != 0 && is_verbatim {
            kept.unsaved |= bit(index);
        } else {
            kept.unsaved &= !bit(index);
            kept.given(&schema.properties[index].name, index).assign(value);
        }
        Ok(true)
    }

    #[inline]
    pub fn set_bounds<'t>(
        &mut self,
        number: u32,
        bounds: Bounds<'t, impl Datum<'t>>,
        desk: &Desk<'_, impl Finder>,
    ) -> Result<(), Diagnostic> {
        self.passes.items[number as usize].confine(bounds, desk.finder.allowance())
    }

    /// Gives it another box, with the margin that it had.
    #[inline]
    pub fn set_corners(&mut self, number: u32, corners: Aabb) -> Result<(), Diagnostic> {
        check_place(Some(&corners), 0.0)?;
        let kept = &mut self.passes.items[number as usize];
        (kept.bounds, kept.around) = (Some(corners), None);
        Ok(())
    }

    pub fn set_order(&mut self, number: u32, order: f64) -> Result<(), Diagnostic> {
        check_place(None, order)?;
        self.passes.items[number as usize].order = order;
        Ok(())
    }
}
