//! A feature's typed settings.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{Authored, Value, unknown_name};

keywords! {
    /// The type of a setting.
    pub enum SettingType: "setting type" {
        Float = "float",
        Int = "int",
        Bool = "bool",
        String = "string",
        Color = "color",
        Vec2 = "vec2",
        Vec3 = "vec3",
        Vec4 = "vec4",
        List = "list",
    }
}

/// One entry of a feature's `settings` table.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    /// Its type.
    #[serde(rename = "type")]
    pub ty: SettingType,
    /// Its value until one is given.
    #[serde(default)]
    pub default: Value,
    /// The least that a number, or each component, may be.
    pub min: Option<f64>,
    /// The most that a number, or each component, may be.
    pub max: Option<f64>,
    /// If there are any, the only values allowed.
    #[serde(default)]
    pub options: Vec<Value>,
    /// What it does, for editors to show.
    pub description: Option<String>,
}

impl SettingType {
    /// How many numbers a vector or colour has.
    fn components(self) -> Option<usize> {
        match self {
            Self::Vec2 => Some(2),
            Self::Vec3 => Some(3),
            Self::Vec4 | Self::Color => Some(4),
            _ => None,
        }
    }
}

impl Setting {
    /// `value` in its stored form, which gives a colour its alpha, or a message that says what is allowed.
    pub fn check(&self, name: &str, value: &Value) -> Result<Value, String> {
        let in_range = |value: &Value| value.as_number().is_some_and(|n| n.is_finite() && self.clamp(n) == n);
        let fits = match (self.ty, value) {
            (SettingType::Float, _) => in_range(value),
            (SettingType::Int, Value::Number(number)) => in_range(value) && number.fract() == 0.0,
            (SettingType::Bool, Value::Bool(_))
            | (SettingType::String, Value::String(_))
            | (SettingType::List, Value::List(_)) => true,
            (ty, Value::List(items)) => {
                let length_fits =
                    ty.components() == Some(items.len()) || (ty == SettingType::Color && items.len() == 3);
                length_fits && items.iter().all(in_range)
            }
            _ => false,
        };
        if !fits || !(self.options.is_empty() || self.options.contains(value)) {
            let found = match value.as_list().and_then(|items| items.iter().find(|item| !in_range(item))) {
                Some(item) => format!("a list with {}", item.describe()),
                None => value.describe(),
            };
            return Err(format!("the setting `{name}` takes {}, but got {found}", self.expectation()));
        }
        Ok(match value {
            Value::List(rgb) if self.ty == SettingType::Color && rgb.len() == 3 => {
                rgb.iter().cloned().chain([1.into()]).collect()
            }
            _ => value.clone(),
        })
    }

    fn clamp(&self, number: f64) -> f64 {
        number.max(self.min.unwrap_or(f64::MIN)).min(self.max.unwrap_or(f64::MAX))
    }

    fn expectation(&self) -> String {
        if !self.options.is_empty() {
            let options: Vec<_> =
                self.options.iter().map(|option| option.describe().replace("the text ", "")).collect();
            return format!("one of {}", options.join(", "));
        }
        let kind = match self.ty {
            SettingType::Float => "a number".into(),
            SettingType::Int => "a whole number".into(),
            SettingType::Bool => "true or false".into(),
            SettingType::String => "text".into(),
            SettingType::List => "a list".into(),
            SettingType::Color => "a list of 3 or 4 numbers".into(),
            ty => format!("a list of {} numbers", ty.components().unwrap_or(0)),
        };
        match (self.min, self.max) {
            (Some(min), Some(max)) => format!("{kind} from {min} to {max}"),
            (Some(min), None) => format!("{kind} of at least {min}"),
            (None, Some(max)) => format!("{kind} of at most {max}"),
            (None, None) => kind,
        }
    }

    /// The default of a setting that names none: its first option, or the nearest thing to zero.
    fn implied_default(&self) -> Value {
        let zero = self.clamp(0.0);
        self.options.first().cloned().unwrap_or_else(|| match self.ty {
            SettingType::Float => zero.into(),
            SettingType::Int => (zero.abs().ceil() * zero.signum()).into(),
            SettingType::Bool => false.into(),
            SettingType::String => "".into(),
            SettingType::Color => [zero; 3].into(),
            ty => vec![zero; ty.components().unwrap_or(0)].into(),
        })
    }

    fn complete(&mut self, name: &str) -> Result<(), String> {
        let numeric = matches!(self.ty, SettingType::Float | SettingType::Int) || self.ty.components().is_some();
        if !numeric && (self.min.is_some() || self.max.is_some()) {
            return Err(format!("the setting `{name}` has type `{}`, which has no `min` or `max`", self.ty));
        }
        if [self.min, self.max].into_iter().flatten().any(f64::is_nan) {
            return Err(format!("the setting `{name}` has a `min` or `max` that is NaN"));
        }
        if self.min.zip(self.max).is_some_and(|(min, max)| min > max) {
            return Err(format!("the setting `{name}` has a `min` above its `max`"));
        }
        let unrestricted = Self { options: Vec::new(), ..self.clone() };
        for option in &self.options {
            unrestricted.check(name, option).map_err(|message| format!("in `options`, {message}"))?;
        }
        let default = if self.default == Value::Nil { self.implied_default() } else { self.default.clone() };
        self.default = self.check(name, &default).map_err(|message| format!("in `default`, {message}"))?;
        Ok(())
    }
}

/// A feature's declarations by name, each with a valid default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings(BTreeMap<String, Setting>);

impl Settings {
    /// Checks each declaration against itself. An error carries the name of the setting, then the message.
    pub fn new(mut declared: BTreeMap<String, Setting>) -> Result<Self, (String, String)> {
        for (name, setting) in &mut declared {
            setting.complete(name).map_err(|message| (name.clone(), message))?;
        }
        Ok(Self(declared))
    }

    /// The declarations, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Setting)> {
        self.0.iter().map(|(name, setting)| (name.as_str(), setting))
    }

    /// As [`Setting::check`], refusing a name that is not declared.
    pub fn check(&self, name: &str, value: &Value) -> Result<Value, String> {
        let unknown = || unknown_name("setting", name, self.0.keys().map(String::as_str));
        self.0.get(name).ok_or_else(unknown)?.check(name, value)
    }
}
