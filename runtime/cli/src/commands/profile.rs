//! `framewright profile`.

use framewright::{
    dump::{Traffic, format_bytes},
    schema::unknown_name,
};
use framewright_scene::{Offscreen, PassCost, Profile, Timing, TransferCost};

use crate::{
    arguments::{self, Style},
    console::{Console, print, print_json},
    failure::{Failure, Result},
};

pub fn profile(arguments: &arguments::Profile, console: &mut Console) -> Result {
    let arguments::Profile { scene, frames, warmup, device, .. } = arguments;
    let mut offscreen = Offscreen::open(&scene.source()?, Some(&device.options())).map_err(scene.failure())?;
    console.expect_frames(&mut offscreen.renderer, warmup.saturating_add(*frames));
    if arguments.format == Style::Json {
        offscreen.renderer.runtime.set_print(|_| {});
    }
    let measured =
        framewright_scene::profile(&mut offscreen, *warmup, *frames, |drawn| console.frame_drawn(&drawn.renderer));
    console.shut_down(&mut offscreen.renderer);
    let profile = measured.map_err(scene.failure())?;
    match arguments.format {
        Style::Json => print_json(&profile)?,
        Style::Text => print(report(&profile))?,
    }
    for (name, budget) in &arguments.budgets {
        let names: std::collections::BTreeSet<_> = profile.passes.iter().map(|pass| pass.name.as_str()).collect();
        let time = profile.time_of(name).ok_or_else(|| Failure::Usage(unknown_name("pass", name, names)))?;
        if time.median > *budget {
            console.error(format_args!("`{name}` takes {:.3} ms a frame, over its budget of {budget} ms", time.median));
        }
    }
    Ok(())
}

fn bytes(traffic: Traffic) -> String {
    format_bytes(traffic.total())
}

fn report(profile: &Profile) -> String {
    let row = |label: &[&str], time: &Timing, more: &[String]| -> Vec<String> {
        let times = [time.median, time.p95].map(|time| format!("{time:.3}"));
        label.iter().map(|&cell| cell.to_owned()).chain(times).chain(more.iter().cloned()).collect()
    };
    let pass = |pass: &PassCost| {
        let label =
            [pass.camera.as_deref().unwrap_or("(once)"), pass.feature.as_deref().unwrap_or("(host)"), &pass.name];
        let share = pass.screen.map(|screen| format!("{:.1}%", 100.0 * pass.shaded as f64 / screen as f64));
        row(
            &label,
            &pass.gpu,
            &[
                format!("{}/{}", pass.ran, pass.declared),
                pass.shaded.to_string(),
                share.unwrap_or_default(),
                bytes(pass.traffic),
            ],
        )
    };
    let transfer = |TransferCost { camera, kind, resource, count, traffic, .. }: &TransferCost| {
        let [name, count, traffic] = [format!("{kind} of {resource}"), count.to_string(), bytes(*traffic)];
        [camera.as_deref().unwrap_or("(once)"), "(graph)", &name, "", "", &count, "", "", &traffic]
            .map(String::from)
            .into()
    };
    let all =
        row(&["all", "", ""], &profile.gpu, &[String::new(), String::new(), String::new(), bytes(profile.traffic)]);
    let passes = profile.passes.iter().map(pass).chain(profile.transfers.iter().map(transfer)).chain([all]);
    let hooks = profile.hooks.iter().map(|hook| row(&[&format!("{} hook", hook.feature)], &hook.cpu, &[]));
    let steps = [
        ("script", &profile.script),
        ("declare", &profile.declare),
        ("compile", &profile.compile),
        ("record", &profile.record),
    ];
    format!(
        "{} frames on {}, in milliseconds\n\n{}\n{}{}",
        profile.frames,
        profile.device.as_deref().unwrap_or_default(),
        table(&["camera", "feature", "pass", "GPU median", "p95", "ran", "shaded", "of screen", "traffic"], 3, passes),
        table(&["step", "CPU median", "p95"], 1, hooks.chain(steps.map(|(name, time)| row(&[name], time, &[])))),
        shader_costs(profile),
    )
}

/// Nothing, unless the driver gives statistics. A pass has one shader for all cameras.
fn shader_costs(profile: &Profile) -> String {
    let mut seen = std::collections::HashSet::new();
    let passes = profile.passes.iter().filter(|pass| seen.insert((&pass.feature, &pass.name)));
    let row = |pass: &PassCost| {
        Some(vec![
            pass.feature.as_deref().unwrap_or("(host)").into(),
            pass.name.clone(),
            pass.statistics.as_ref()?.summary(),
        ])
    };
    let rows: Vec<_> = passes.filter_map(row).collect();
    if rows.is_empty() {
        String::new()
    } else {
        format!("\n{}", table(&["feature", "pass", "shader"], 3, rows.into_iter()))
    }
}

/// The first `labels` columns are set to the left, and the rest to the right.
fn table(heading: &[&str], labels: usize, rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> =
        std::iter::once(heading.iter().map(|&cell| cell.to_owned()).collect()).chain(rows).collect();
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..heading.len()).filter_map(width).collect();
    let cell = |(column, (text, &width)): (usize, (&String, &usize))| {
        if column < labels { format!("{text:width$}") } else { format!("{text:>width$}") }
    };
    let line = |row: &Vec<String>| row.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  ");
    rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
}
