use framewright_schema::{Limits, Settings, Value, yaml};

fn declare(text: &str) -> Result<Settings, String> {
    let declared = yaml::read("settings", text, &Limits::default()).map_err(|error| error.message)?;
    Settings::new(declared).map_err(|(_, message)| message)
}

#[test]
fn values_are_checked_and_errors_say_what_is_allowed() {
    let text =
        "width: { type: int, min: 1, max: 16 }\nmode: { type: string, options: [soft, hard] }\ntint: { type: color }";
    let settings = declare(text).unwrap();
    let defaults: Vec<_> = settings.iter().map(|(_, setting)| setting.default.clone()).collect();
    assert_eq!(defaults, ["soft".into(), [0, 0, 0, 1].into(), Value::from(1)]);
    assert_eq!(settings.check("tint", &[1, 0, 0].into()), Ok([1, 0, 0, 1].into()));
    for (name, value, mentions) in [
        ("width", Value::from(17), "from 1 to 16"),
        ("width", 1.5.into(), "whole number"),
        ("width", f64::NAN.into(), "NaN"),
        ("mode", "firm".into(), "`soft`, `hard`"),
        ("tint", [1, 0].into(), "3 or 4"),
        ("widht", 1.into(), "did you mean `width`?"),
    ] {
        let message = settings.check(name, &value).unwrap_err();
        assert!(message.contains(mentions), "{message}");
    }
}

#[test]
fn a_declaration_must_agree_with_itself() {
    assert!(declare("a: { type: float, default: 9, max: 1 }").unwrap_err().contains("at most 1"));
    assert!(declare("a: { type: bool, min: 0 }").unwrap_err().contains("no `min`"));
    assert!(declare("a: { type: int, options: [soft] }").unwrap_err().contains("`options`"));
}
