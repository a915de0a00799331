//! Lifecycle, settings and the resources that features own.

use crate::harness::{FLAT_ON, Picture, Project, SKY};

#[test]
fn settings_start_from_the_scene_and_change_all_or_not_at_all() {
    let mut project = Project::new();
    project.feature_table(
        "Tune",
        "lift: 1",
        "settings = { lift = { type = 'int', default = 0, min = 0, max = 5 }, gain = { type = 'float', default = 2 } },
        render = function(ctx) fx.grade(ctx, ctx.settings.gain, ctx.settings.lift) end",
    );
    project.script(
        "if ctx.frame == 0 then return end
        local tune = renderer.feature.find('Tune')
        renderer.feature.configure(tune, { lift = renderer.feature.schema('Tune').lift.max })
        for _, bad in { { gain = 6, lift = 6 }, { gain = 6, lfit = 1 }, { gain = 'six' } } do
            assert(not pcall(renderer.feature.configure, tune, bad))
        end",
    );
    project.render().image.assert_grey(2.0);
    project.render_with("--frames 2").image.assert_grey(6.0);
}

#[test]
fn the_list_adopts_a_live_feature_and_takes_it_down_and_up() {
    let mut project = Project::new();
    project.feature_table(
        "Life",
        "",
        "setup = function() print('setup') end, teardown = function() print('teardown') end,
        render = function(ctx) print(ctx.frame) fx.grade(ctx, 1, 1) end",
    );
    project.script(
        "local steps = {
            function() renderer.feature.create('Life') end,
            function() RenderFeatures.setEnabled(false) end,
            function() assert(not renderer.feature.find('Life')) RenderFeatures.setEnabled(true) end,
            function() RenderFeatures.destroy() end,
        }
        if steps[ctx.frame] then steps[ctx.frame]() end",
    );
    let frame = project.render_with("--frames 6");
    assert_eq!(frame.lines(), ["setup", "0", "1", "teardown", "setup", "3", "teardown"]);
    frame.image.assert_grey(SKY);
}

#[test]
fn a_module_has_separate_state_in_each_feature() {
    let mut project = Project::new();
    project.write("counter.luau", "local count = 0 return function() count += 1 return count end");
    for name in ["One", "Two", "Three"] {
        project.feature(name, "fx.grade(ctx, 1, require('./counter')())");
    }
    project.render_with("--frames 2").image.assert_grey(SKY + 6.0);
}

#[test]
fn a_script_reads_how_many_pixels_a_pass_shaded() {
    let mut project = Project::new();
    project.feature(
        "Patch",
        "fx.paint(ctx, { 2, 2, 2, 1 }, 'alpha', { bounds = { min = { 0, 0, 0 }, max = { 1, 2, 1 } } })",
    );
    project
        .script("for _, row in renderer.feature.shaded() do if row.feature == 'Patch' then print(row.pixels) end end");
    let frame = project.render_once("scene.yaml --frames 2", 0);
    assert_eq!(frame.lines(), [frame.image.mask(|red| red == 2.0).len().to_string()]);
}

#[test]
fn history_belongs_to_a_camera_and_restarts_with_it() {
    let mut project = Project::new();
    project.camera("resized", FLAT_ON).camera("cut", FLAT_ON).feature(
        "Count",
        "local count = ctx.target { name = 'count', history = true, clear = { 10, 10, 10, 1 } }
        fx.affine(ctx, { target = count, previous = true }, count, 1, 1)
        fx.affine(ctx, count, '@scene.shaded', 1, 0)",
    );
    project.script(
        "if ctx.frame == 1 then camera('resized'):setSize(9, 5) elseif ctx.frame == 3 then camera('cut'):resetHistory() end",
    );
    for (camera, count, width) in [("main", 14.0, 40), ("resized", 13.0, 9), ("cut", 11.0, 40)] {
        let image = project.render_with(&format!("--frames 4 --camera {camera}")).image;
        image.assert_grey(count);
        assert_eq!(image.0.width(), width);
    }
}

#[test]
fn each_mip_of_a_target_is_written_from_the_one_above() {
    let mut project = Project::new();
    project.feature(
        "Pyramid",
        "local pyramid = ctx.target { name = 'pyramid', mips = 4 }
        fx.affine(ctx, '@scene.shaded', pyramid, 1, 0)
        for mip = 1, 3 do fx.affine(ctx, { target = pyramid, mip = mip - 1 }, { target = pyramid, mip = mip }, 2, 0) end
        fx.affine(ctx, { target = pyramid, mip = 3 }, '@scene.shaded', 1, 0)",
    );
    project.render().image.assert_grey(SKY * 8.0);
}

/// Two cameras, and a feature with `add(buffer, fields)`, which adds one for each group, and `show(buffer)`.
fn counting(render: &str) -> Project {
    let mut project = Project::new();
    project.camera("second", FLAT_ON).post("show", "sum: { type: buffer, element: u32 }", "return vec4(f32(sum[0]));");
    project.shader(
        "add",
        "sum: { type: buffer, element: 'atomic<u32>', access: read_write }",
        "@compute @workgroup_size(1) fn add() { atomicAdd(&sum[0], 1u); }",
    );
    let helpers = "local function add(sum, more)
            fx.enqueue(ctx, { kind = 'compute', shader = 'add', phase = 'beforeScene', outputs = { sum = sum } }, more)
        end
        local function show(sum) fx.enqueue(ctx, { shader = 'show', inputs = { sum = sum }, outputs = { { target = '@scene.shaded' } } }) end";
    project.feature("Count", &format!("{helpers}\n{render}"));
    project
}

#[test]
fn a_buffer_starts_from_zero_for_each_camera_and_frame() {
    let render = "local sum = ctx.buffer { name = 'sum', size = 16 }
        add(sum, { dispatch = { 2, 1, 1 } }) add(sum, { dispatch = { 1, 3, 1 } }) show(sum)";
    counting(render).render_with("--frames 3 --camera second").image.assert_grey(5.0);
}

#[test]
fn a_persistent_buffer_grows_once_a_frame_and_can_be_read_back() {
    let render = "local sum = ctx.buffer { name = 'sum', size = 4, perCamera = false, persistent = true }
        add(sum, { dispatch = { 2, 1, 1 }, once = true }) show(sum)
        local sent = ctx.buffer { name = 'sent', size = 4, perCamera = false, readback = true }
        add(sent, { dispatch = { 3, 3, 1 }, once = true })
        local arrived = ctx.read(sent)
        if arrived then print(buffer.readu32(arrived, 0)) end";
    let frame = counting(render).render_with("--frames 7");
    frame.image.assert_grey(14.0);
    assert!(!frame.lines().is_empty() && frame.lines().iter().all(|line| *line == "9"), "{:?}", frame.lines());
}

#[test]
fn one_dispatch_sizes_the_next() {
    let mut project = counting(
        "local sum, groups = ctx.buffer { name = 'sum', size = 4 }, ctx.buffer { name = 'groups', size = 16 }
        fx.enqueue(ctx, { kind = 'compute', shader = 'decide', phase = 'beforeScene', outputs = { groups = groups }, dispatch = { 3, 1, 1 } })
        add(sum, { dispatch = { indirect = groups, offset = 4 } }) show(sum)",
    );
    project.shader(
        "decide",
        "groups: { type: buffer, element: u32, access: read_write }",
        "@compute @workgroup_size(1) fn decide(@builtin(workgroup_id) at: vec3u) { groups[at.x + 1u] = at.x + 2u; }",
    );
    project.render().image.assert_grey(24.0);
}

#[test]
fn a_dispatch_is_never_larger_than_the_device_allows() {
    let mut project = counting(
        "local sum, groups = ctx.buffer { name = 'sum', size = 4 }, ctx.buffer { name = 'groups', size = 12 }
        assert(not pcall(add, sum, { dispatch = { 1, 2 ^ 32 - 1, 1 } }))
        fx.enqueue(ctx, { kind = 'compute', shader = 'decide', phase = 'beforeScene', outputs = { groups = groups }, dispatch = { 1 } })
        add(sum, { name = 'huge', dispatch = { indirect = groups } }) show(sum)",
    );
    project.shader(
        "decide",
        "groups: { type: buffer, element: u32, access: read_write }",
        "@compute @workgroup_size(1) fn decide() { groups[0] = 1u; groups[1] = 0xffffffffu; groups[2] = 1u; }",
    );
    // Desktop devices allow 65,535 groups along y.
    assert_eq!(project.render_once("scene.yaml", 0).passes("main", "huge")[0]["shaded"], 65_535);
}

#[test]
fn a_stray_index_stays_inside_its_array_buffer_or_texture() {
    let mut project = Project::new();
    project.feature(
        "Stray",
        "local before, data = ctx.buffer { name = 'before', size = 16 }, ctx.buffer { name = 'data', size = 16 }
        local after = ctx.buffer { name = 'after', size = 16 }
        for _, far in { 4, 64, 2 ^ 20, 2 ^ 31 - 1 } do
            fx.enqueue(ctx, { kind = 'compute', shader = 'spill', properties = { far = far }, outputs = { data = data }, dispatch = { 64 } })
        end
        fx.enqueue(ctx, { shader = 'peek', properties = { far = 2 ^ 30, list = { 1, 2 } }, outputs = { '@scene.shaded' },
            inputs = { before = before, data = data, after = after, image = '@scene.shaded' } })",
    );
    project.shader(
        "spill",
        "far: { type: int }\ndata: { type: buffer, element: f32, access: read_write }",
        "@compute @workgroup_size(1) fn spill(@builtin(workgroup_id) at: vec3u) {
            data[material.far + i32(at.x)] = 7.0; data[-material.far - i32(at.x)] = 7.0; }",
    );
    project.post(
        "peek",
        "far: { type: int }\nlist: { type: float, count: 2 }\nimage: { type: texture }
before: &floats { type: buffer, element: f32 }\ndata: *floats\nafter: *floats",
        "let untouched = before[0] + before[3] + data[0] + data[2] + after[0] + after[3] + data[material.far] % 7.0;
        return vec4f(untouched, material.list[material.far], textureLoad(image, vec2i(material.far), material.far).r, 1);",
    );
    project.render().image.assert_all([0.0, 2.0, SKY]);
}

#[test]
fn a_shared_target_reads_as_cleared_for_a_camera_that_its_writer_skips() {
    let mut project = Project::new();
    project.camera("map", FLAT_ON).feature("Use", "fx.affine(ctx, '@shared.mist', '@scene.shaded', 1, 0)").feature(
        "Make",
        "local mist = ctx.target { name = 'mist', shared = true, clear = { 3, 3, 3, 1 } }
        fx.affine(ctx, '@scene.shaded', mist, 1, 1, { name = 'make', order = -1, cameras = { 'map' } })",
    );
    let frame = project.render();
    frame.image.assert_grey(3.0);
    assert_eq!(frame.statuses("make"), ["filtered"]);
    project.render_with("--camera map").image.assert_grey(SKY + 1.0);
}

#[test]
fn captures_are_cameras_for_one_frame_and_are_written_beside_the_output() {
    let mut project = Project::new();
    project.solid("far_box", [4.0; 3], "mesh: cube, position: [90, 0, 0]");
    project.post("where", "", "if in.position.y > 1.0 { discard; }\nreturn vec4(camera.position, 1.0);");
    project.feature("Where", "fx.enqueue(ctx, { shader = 'where', outputs = { { target = '@scene.shaded' } } })");
    project.script(
        "if ctx.frame ~= 1 then return end
        capture { name = 'spot', source = 'position', position = { 4, 5, 6 }, target = { 0, 0, 0 }, size = { 6, 3 } }
        capture { name = 'portrait', source = 'entity', entity = entity('far_box'), size = { 16, 16 } }",
    );
    let frame = project.render_with("--frames 3");
    assert_eq!(frame.image.rgb(0, 0), [0.0, 0.0, 10.0]);
    assert_eq!(crate::harness::list(&frame.dump["cameras"]).len(), 1);
    let [spot, portrait] = ["spot", "portrait"].map(|name| Picture::open(&project.path(&format!("out.{name}.exr"))));
    assert_eq!((spot.0.dimensions(), spot.rgb(5, 0)), ((6, 3), [4.0, 5.0, 6.0]));
    assert_eq!([portrait.middle(), portrait.rgb(0, 15)], [[4.0; 3], [SKY; 3]]);
}
