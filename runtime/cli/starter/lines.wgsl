// Any shader can use this with `import package::lines::stripes;`.

// 1 on lines of this width at each whole `x`, and 0 between them, with edges a pixel wide.
fn stripes(x: f32, width: f32) -> f32 {
    let pixel = max(fwidth(x), 1e-5);
    let away = abs(x - round(x));
    return saturate((width * 0.5 - away) / pixel + 0.5) * saturate(width / pixel);
}
