//! Works out which kind of shader an author wrote, and generates its entry points.

use std::ops::Range;

use framewright_schema::{Diagnostic, Location, nearest};
use rustc_hash::FxHashSet;

use super::{
    ShaderKind, error,
    link::{Declaration, Generated, Linker, ROOT, Unit, tokenize},
};

const SIGNATURES: &str = "`fn fragment(in: ScreenData) -> vec4<f32>` for a fragment pass, \
    `fn fragment(in: FragmentData) -> vec4<f32>` or `fn surface(in: FragmentData) -> Surface` for meshes, \
    or a `@compute` function";

/// The author's functions that generated entry points call.
pub struct Entry {
    pub kind: ShaderKind,
    /// Where the main function is.
    pub location: Location,
    result: Returns,
    vertex: Option<Location>,
    vertex_clip: Option<Location>,
    /// Where the function is that the colour goes through, and what that returns.
    finish: Option<(Location, String)>,
}

#[derive(PartialEq)]
enum Returns {
    Nothing,
    Surface,
    Color,
    /// Another type, spelt as an entry point's result.
    Other(String),
}

/// The kind that a shader is meant to be, however broken it is.
pub fn guess_kind(text: &str) -> Option<ShaderKind> {
    let mut tokens = tokenize(text).flatten().map(|range| &text[range]);
    let mut previous = "";
    tokens.find_map(|token| match (std::mem::replace(&mut previous, token), token) {
        ("@", "compute") => Some(ShaderKind::Compute),
        (_, "ScreenData") => Some(ShaderKind::PostProcess),
        (_, "FragmentData" | "VertexData") => Some(ShaderKind::Surface),
        _ => None,
    })
}

impl Entry {
    pub fn find(linker: &Linker) -> Result<Self, Diagnostic> {
        let root = &linker.units[ROOT];
        let new =
            |kind, location, result| Self { kind, location, result, vertex: None, vertex_clip: None, finish: None };
        if let Some(location) = compute_entry(root)? {
            return Ok(new(ShaderKind::Compute, location, Returns::Nothing));
        }
        let [fragment, surface, vertex, vertex_clip] =
            ["fragment", "surface", "vertex", "vertex_clip"].map(|name| Signature::find(linker, name));
        refuse_misspelt_hooks(linker)?;
        let entry = match (fragment, surface) {
            (Some(fragment), _) if fragment.parameter == "ScreenData" => {
                let mut hooks = [vertex, vertex_clip].into_iter().flatten();
                if let Some(hook) = hooks.find(|hook| hook.parameter == "VertexData") {
                    let message = format!("only meshes have `{}`; remove it, or take `in: FragmentData`", hook.name);
                    return Err(error(hook.location, message));
                }
                return Ok(new(ShaderKind::PostProcess, fragment.location.clone(), fragment.returns()?));
            }
            (Some(_), Some(surface)) if surface.parameter == "FragmentData" => {
                return Err(error(surface.location, "a shader has `surface` (lit) or `fragment` (unlit); keep one"));
            }
            (Some(fragment), _) if fragment.parameter == "FragmentData" => {
                new(ShaderKind::Surface, fragment.location.clone(), fragment.returns()?)
            }
            (None, Some(surface)) => {
                new(ShaderKind::Surface, surface.expect("FragmentData", "Surface")?, Returns::Surface)
            }
            (Some(fragment), _) => return Err(error(fragment.location, format!("write {SIGNATURES}"))),
            (None, None) => {
                return Err(root.file.error(0, format!("the shader has no main function; write {SIGNATURES}")));
            }
        };
        Ok(Self {
            vertex: vertex.map(|hook| hook.expect("VertexData", "VertexData")).transpose()?,
            vertex_clip: vertex_clip.map(|hook| hook.expect("VertexData", "vec4<f32>")).transpose()?,
            ..entry
        })
    }

    /// Sends the colour of a surface shader through the `finish` function of `unit`.
    pub fn finish_with(&mut self, linker: &Linker, unit: usize) -> Result<(), Diagnostic> {
        const FORM: &str = "`fn finish(color: vec4<f32>, in: FragmentData)`, which returns what the outputs get";
        let missing = || linker.units[unit].file.error(0, format!("this file needs {FORM}"));
        let finish = Signature::find_in(linker, unit, "finish").ok_or_else(missing)?;
        let (name, is_struct) = resolve_type(linker, finish.unit, finish.result.clone());
        if name.is_empty() || finish.unit != unit {
            return Err(error(finish.location, format!("write {FORM}, in the file that the pass names")));
        }
        if self.kind != ShaderKind::Surface || !matches!(self.result, Returns::Color | Returns::Surface) {
            return Err(error(self.location.clone(), "`finish` needs a shader that gives a colour or a `Surface`"));
        }
        let spelt = linker.units[unit].file.token(finish.result.start);
        let result = if is_struct { format!("finish::{spelt}") } else { format!("@location(0) {name}") };
        self.finish = Some((finish.location, result));
        Ok(())
    }

    pub fn has_result(&self) -> bool {
        self.result != Returns::Nothing
    }

    pub fn moves_vertices(&self) -> bool {
        self.vertex.is_some() || self.vertex_clip.is_some()
    }

    pub fn generate(&self) -> Generated {
        let mut code = Generated::default();
        code.add(&self.location, "fn demote·() { discard; }");
        let (result, call) = match &self.result {
            Returns::Nothing => (String::new(), ""),
            Returns::Surface | Returns::Color => ("-> @location(0) vec4f".into(), "return"),
            Returns::Other(result) => (format!("-> {result}"), "return"),
        };
        match self.kind {
            ShaderKind::Compute => {}
            ShaderKind::PostProcess => code.add(
                &self.location,
                &format!(
                    "@vertex fn vertex·(@builtin(vertex_index) index: u32) -> zero::prelude::ScreenData {{
                        return zero::stages::screen_corner(index);
                    }}
                    @fragment fn forward·(in: zero::prelude::ScreenData) {result} {{ {call} shader::fragment(in); }}"
                ),
            ),
            ShaderKind::Surface => {
                self.generate_vertex_stages(&mut code);
                self.generate_fragment_stages(&mut code, &result, call);
            }
        }
        code
    }

    fn generate_vertex_stages(&self, code: &mut Generated) {
        let place = |when: &str, data: &str| {
            let (hook, clip) = (format!("{when}::vertex"), format!("{when}::vertex_clip"));
            let hook = if self.vertex.is_some() { &hook } else { "" };
            let clip = if self.vertex_clip.is_some() { &clip } else { "zero::stages::clip_position" };
            format!("let {data} = {hook}(zero::stages::{data}(mesh)); let {data}_clip = {clip}({data});")
        };
        let (now, before) = (place("shader", "this_frame"), place("previous", "last_frame"));
        for (name, before, before_clip) in [("vertex·", "", "this_frame_clip"), ("motion·", &before, "last_frame_clip")]
        {
            code.add(
                self.vertex.as_ref().or(self.vertex_clip.as_ref()).unwrap_or(&self.location),
                &format!(
                    "@vertex fn {name}(mesh: zero::stages::Mesh) -> zero::stages::Varyings {{
                        {now} {before}
                        return zero::stages::varyings(this_frame, this_frame_clip, {before_clip});
                    }}"
                ),
            );
        }
    }

    fn generate_fragment_stages(&self, code: &mut Generated, result: &str, call: &str) {
        let mut stage = |name: &str, result: &str, body: &str| {
            code.add(
                self.finish.as_ref().map_or(&self.location, |(location, _)| location),
                &format!(
                    "@fragment fn {name}(v: zero::stages::Varyings, @builtin(front_facing) front: bool) {result} {{
                        let in = zero::stages::fragment_data(v, front);
                        {body};
                    }}"
                ),
            );
        };
        if let Some((_, result)) = &self.finish {
            let color = match self.result {
                Returns::Surface => "zero::stages::lit_color(shader::surface(in), in)",
                _ => "shader::fragment(in)",
            };
            return stage("forward·", &format!("-> {result}"), &format!("return finish::finish({color}, in)"));
        }
        let gbuffer = "-> zero::stages::GBuffer";
        if self.result == Returns::Surface {
            stage("forward·", result, "return zero::stages::lit_color(shader::surface(in), in)");
            stage("gbuffer·", gbuffer, "return zero::stages::lit_texels(shader::surface(in), in, v)");
            return stage("depth·", "", "shader::surface(in)");
        }
        stage("forward·", result, &format!("{call} shader::fragment(in)"));
        if self.result == Returns::Color {
            stage("gbuffer·", gbuffer, "return zero::stages::unlit_texels(shader::fragment(in), in, v)");
        }
        stage(
            "depth·",
            "",
            if self.result == Returns::Nothing { "shader::fragment(in)" } else { "_ = shader::fragment(in)" },
        );
    }
}

/// Where the one `@compute` function is. No other kind of entry point is the author's to write.
fn compute_entry(root: &Unit) -> Result<Option<Location>, Diagnostic> {
    let file = &root.file;
    let mut found = None;
    for declaration in &root.declarations {
        for at in (declaration.tokens.start..declaration.keyword).filter(|&at| file.token(at) == "@") {
            match file.token(at + 1) {
                "compute" if found.is_some() => return Err(file.error(at, "a shader has one `@compute` function")),
                "compute" => found = Some(file.locate_token(at)),
                stage @ ("vertex" | "fragment") => {
                    return Err(
                        file.error(at, format!("entry points are generated; remove `@{stage}` and write {SIGNATURES}"))
                    );
                }
                _ => {}
            }
        }
    }
    Ok(found)
}

/// A hook whose name is slightly wrong would otherwise be an unused function.
fn refuse_misspelt_hooks(linker: &Linker) -> Result<(), Diagnostic> {
    let Unit { file, declarations, .. } = &linker.units[ROOT];
    let mentions = declarations.iter().flat_map(|declaration| {
        declaration.uses.iter().filter(|used| Some(used.start) != declaration.name).map(|used| file.token(used.start))
    });
    let called: FxHashSet<&str> = mentions.collect();
    let missing = ["vertex", "vertex_clip"].map(|hook| Some(hook).filter(|hook| !linker.root_names(hook)));
    for &Declaration { keyword, .. } in declarations {
        let name = file.token(keyword + 1);
        if (file.token(keyword), file.token(keyword + 5)) == ("fn", "VertexData")
            && !matches!(name, "vertex" | "vertex_clip")
            && !called.contains(name)
            && let Some(hook) = nearest(name, missing.into_iter().flatten())
        {
            return Err(file.error(keyword + 1, format!("nothing calls `{name}`; did you mean `{hook}`?")));
        }
    }
    Ok(())
}

/// The head of a function that the shader's own file declares or imports.
struct Signature<'l, 'a, 'r> {
    linker: &'l Linker<'a, 'r>,
    unit: usize,
    name: &'static str,
    location: Location,
    /// The type of its parameter, if it has just one.
    parameter: String,
    result: Range<usize>,
}

impl<'l, 'a, 'r> Signature<'l, 'a, 'r> {
    fn find(linker: &'l Linker<'a, 'r>, name: &'static str) -> Option<Self> {
        Self::find_in(linker, ROOT, name)
    }

    fn find_in(linker: &'l Linker<'a, 'r>, unit: usize, name: &'static str) -> Option<Self> {
        let item = linker.lookup(unit, name, true)?;
        let Unit { file, declarations, .. } = &linker.units[item.unit];
        let Declaration { keyword, tokens, .. } = &declarations[item.declaration];
        if file.token(*keyword) != "fn" {
            return None;
        }
        let after = file.skip_group(keyword + 2);
        let last = if file.token(after - 2) == "," { after - 2 } else { after - 1 };
        let body = (after..tokens.end).find(|&at| file.token(at) == "{")?;
        Some(Self {
            linker,
            unit: item.unit,
            name,
            location: file.locate_token(keyword + 1),
            parameter: resolve_type(linker, item.unit, keyword + 5..last).0,
            result: (after + 2).min(body)..body,
        })
    }

    fn expect(self, parameter: &str, result: &str) -> Result<Location, Diagnostic> {
        if self.parameter == parameter && resolve_type(self.linker, self.unit, self.result).0 == result {
            return Ok(self.location);
        }
        let argument = if parameter == "VertexData" { "v" } else { "in" };
        Err(error(self.location, format!("write `fn {}({argument}: {parameter}) -> {result}`", self.name)))
    }

    fn returns(&self) -> Result<Returns, Diagnostic> {
        let file = &self.linker.units[self.unit].file;
        if file.token(self.result.start) == "@" {
            return Err(file.error(self.result.start, "entry points are generated; remove this attribute"));
        }
        let (name, is_struct) = resolve_type(self.linker, self.unit, self.result.clone());
        let spelt = || self.linker.qualify(self.result.clone().map(|at| file.token(at)));
        Ok(match name.as_str() {
            "" => Returns::Nothing,
            "vec4<f32>" => Returns::Color,
            "Surface" if self.parameter == "FragmentData" => {
                return Err(error(self.location.clone(), "write `fn surface(in: FragmentData) -> Surface`"));
            }
            _ if is_struct => Returns::Other(spelt()),
            _ => Returns::Other(format!("@location(0) {name}")),
        })
    }
}

/// The spelling of a type once aliases are followed, and whether it is a struct.
fn resolve_type(linker: &Linker, mut unit: usize, mut tokens: Range<usize>) -> (String, bool) {
    // naga reports a cycle of aliases.
    for _ in 0..64 {
        let Some(item) = linker.meaning(unit, tokens.start).filter(|_| !tokens.is_empty()) else { break };
        let Unit { file, declarations, .. } = &linker.units[item.unit];
        let declaration = &declarations[item.declaration];
        if file.token(declaration.keyword) != "alias" {
            return (file.token(declaration.keyword + 1).into(), true);
        }
        (unit, tokens) = (item.unit, declaration.keyword + 3..declaration.tokens.end - 1);
    }
    let name: String = tokens.map(|at| linker.units[unit].file.token(at)).collect();
    (if name == "vec4f" { "vec4<f32>".into() } else { name }, false)
}
