//! A loop's passes are copies of its first ones, which must never show.

use framewright_schema::Code;

use super::{Bench, png};
use crate::pass::Source;

const BLENDED: &str = "outputs = { { target = '@scene.shaded', blend = 'alpha' } }";

/// All that a pass says, with resources by name since their ids differ between runs.
pub(super) fn describe(bench: &Bench) -> Vec<String> {
    let describe = |index| {
        let (list, pass) = bench.pass(index);
        let form = list.form(pass);
        let outputs = list.outputs(form).iter().map(|output| (output.view, Some(output.blend)));
        let slots = list.textures(form).iter().chain(list.buffers(form)).map(|&view| (view, None));
        let views = outputs.chain(slots).map(|(view, blend)| {
            let position = list.resources().iter().position(|it| Source::Resource(it.id) == view.source);
            format!("{:?}", (position.ok_or(view.source), view.mip, view.layer, view.shape, blend))
        });
        let values = (list.name(pass), list.uniform(pass), list.previous_uniform(pass), list.selection(form));
        let rest = (pass.phase, pass.order, pass.bounds, form.shader, form.cameras, form.render, list.failure(form));
        format!("{values:?} {rest:?} {:?} {:?}", form.work, views.collect::<Vec<_>>())
    };
    (0..bench.names().len()).map(describe).collect()
}

/// Enqueues the table for `i` from 1 to 60, from one line and from a line each.
#[track_caller]
fn assert_loop_changes_nothing(before_each: &str, fields: &str) {
    let table = format!("{{ kind = 'fragment', phase = 'afterOpaque', {fields} }}");
    let start = "local a, b = ctx.target { name = 'a', mips = 3 }, ctx.target { name = 'b' }";
    let each = format!("{before_each} ctx.enqueue {table}");
    let unrolled: String = (1..=60).map(|i| format!("do local i = {i} {each} end\n")).collect();
    let [looped, unrolled] = [format!("for i = 1, 60 do {each} end"), unrolled].map(|passes| {
        let mut bench = Bench::new();
        bench.file("noise.png", png(1, 1, |_, _| [0; 4])).feature("F", &format!("{start}\n{passes}"), "").step();
        assert!(bench.diagnostics().iter().all(|found| !found.is_error()), "{:?}", bench.diagnostics());
        describe(&bench)
    });
    assert_eq!((looped.len(), &looped), (60, &unrolled), "{fields}");
}

#[test]
fn a_loop_gives_the_passes_that_separate_lines_do() {
    let bounds = "bounds = { min = vector.create(-i, 0, 0), max = { i, 1, 1 } }";
    for fields in [
        format!("shader = 'fill', order = -i % 7, properties = {{ value = {{ i, 2, 3, 4 }} }}, {bounds}, {BLENDED}"),
        format!("shader = 'fill', order = i % 3 == 0 and i or nil, {bounds}, outputs = {{ '@scene.shaded' }}"),
        format!("shader = 'copy', properties = {{ gain = i % 5 > 0 and i or nil, source = a }}, {BLENDED}"),
        format!("shader = 'copy', properties = {{ gain = i, unread = i, source = 'noise.png' }}, {BLENDED}"),
        format!("shader = 'copy', properties = {{ source = {{ target = a, mip = i % 3 }} }}, {BLENDED}"),
        format!("shader = i % 4 == 0 and 'copy' or 'fill', cameras = {{ i % 3 == 0 and 'map' or 'main' }}, {BLENDED}"),
        format!("shader = 'fill', stencil = {{ compare = 'equal', reference = i // 9 }}, {BLENDED}"),
        format!("shader = 'copy', properties = i % 3 == 0 and {{ source = a }} or {{ gain = i }}, {BLENDED}"),
        format!("shader = 'copy', properties = {{ unread = i % 4 == 0 and i or a, gain = i }}, {BLENDED}"),
        format!(
            "shader = 'copy', inputs = {{ source = i % 3 == 0 and a or {{ target = a, mip = i % 2 }} }}, {BLENDED}"
        ),
        format!(
            "shader = 'fill', bounds = i % 3 > 0 and {{ min = {{ 0, 0, 0 }}, max = {{ i, 1, 1 }} }} or nil, {BLENDED}"
        ),
        format!("shader = 'fill', cameras = table.create(1 + i % 20, 'main'), order = i, {BLENDED}"),
        "shader = 'copy', inputs = { source = i % 2 == 0 and a or b }, outputs = { i % 2 == 0 and b or a }".into(),
    ] {
        assert_loop_changes_nothing("", &fields);
    }
}

#[test]
fn a_repeat_follows_what_the_hook_changes_between_passes() {
    let redeclare = "ctx.target { name = 'b', scale = 1 / (1 + i // 10) }";
    assert_loop_changes_nothing(redeclare, "shader = 'fill', outputs = { b }");
    let share = "ctx.target { name = 'c', shared = true }";
    assert_loop_changes_nothing(share, &format!("shader = 'copy', inputs = {{ source = '@shared.c' }}, {BLENDED}"));
    let material = "if i == 1 then renderer.material.create({ shader = 'copy' }, 'm') end \
        renderer.material.setProperty('m', 'gain', i)";
    assert_loop_changes_nothing(material, &format!("material = 'm', {BLENDED}"));
}

#[test]
fn a_string_that_takes_the_place_of_a_collected_one_is_not_taken_for_it() {
    let bench = Bench::rendering(
        "for i = 1, 4000 do
            fill { name = 'pass ' .. 1000 + i // 4 }
            local garbage = buffer.create(20000)
        end",
    );
    let expected: Vec<_> = (1..=4000).map(|i| format!("pass {}", 1000 + i / 4)).collect();
    assert_eq!(bench.assert_clean().names(), expected);
}

#[test]
fn a_mistake_late_in_a_loop_is_refused_like_an_early_one() {
    for (fields, mentions) in [
        ("properties = { value = { 1, 2, 3, i == 9 and 'x' or 4 } }", "`value` has type `vec4`"),
        ("properties = { value = i == 9 and { 1, 2 } or { 1, 2, 3, 4 } }", "`value` has type `vec4`"),
        ("properties = { value = { 1, 2, 3, 4, w = i == 9 or nil } }", "`value` has type `vec4`"),
        ("properties = setmetatable({ value = { 1, 2, 3, 4 } }, i == 9 and {} or nil)", "metatable"),
        ("order = i == 9 and 0 / 0 or 1", "NaN"),
        ("order = i == 9 and 'first' or 1", "`order` takes a number"),
        ("bounds = { min = { 0, 0, i - 8 }, max = { 0, 0, 0 } }", "no greater than `max`"),
        ("bounds = { min = { 0, 0, 0 }, max = { 0, 0, 0 }, size = i == 9 or nil }", "size"),
    ] {
        let bench = Bench::rendering(&format!("for i = 1, 9 do fill {{ {fields}, {BLENDED} }} print(i) end"));
        bench.assert_only(Code::BadDeclaration, mentions);
        assert_eq!(bench.lines().len(), 8, "{fields}");
    }
}

#[test]
fn a_line_that_takes_turns_between_tables_of_two_shapes_repeats_both() {
    let bench = Bench::rendering(&format!(
        "for i = 1, 50 do fill {{ cameras = i % 2 == 0 and {{ 'main' }} or nil, order = i, {BLENDED} }} end"
    ));
    let form = |index| bench.assert_clean().pass(index).1.form;
    assert_eq!([form(49), form(48)], [form(1), form(2)]);
    assert_ne!(form(1), form(2));
}

#[test]
fn repeats_share_their_form_with_the_original() {
    let bench = Bench::rendering(&format!(
        "for i = 1, 50 do fill {{ bounds = {{ min = {{ 0, 0, 0 }}, max = {{ i, 1, 1 }} }}, {BLENDED} }} end"
    ));
    let [(_, second), (_, last)] = [1, 49].map(|index| bench.assert_clean().pass(index));
    assert_eq!((second.form, last.bounds.unwrap().max.x), (last.form, 50.0));
}
