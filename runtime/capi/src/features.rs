//! Starting, changing and listing features.

use std::ffi::{c_char, c_void};

use framewright::{
    assets::Assets,
    feature::{FeatureHandle, FeatureRef},
    schema::{Value, yaml},
};

use crate::{boundary::*, json, vulkan_names::*, *};

/// A feature of one renderer.
pub type FwFeature = u32;

/// A live feature. Its pointers last for the callback.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwFeatureInfo {
    /// `sizeof(FwFeatureInfo)`.
    pub size: usize,
    /// Its id.
    pub feature: FwFeature,
    /// Its name in reports.
    pub name: *const c_char,
    /// The value of each of its settings, as a JSON object.
    pub values: *const c_char,
    /// Unset before its first frame, and if it failed to start or was stopped.
    pub running: VkBool32,
    /// As `fw_feature_is_ready` gives it.
    pub ready: VkBool32,
    /// The CPU time of its last hook.
    pub hook_milliseconds: f64,
}

versioned!(FwFeatureInfo);

/// Receives one feature.
pub type FwFeatureFn = Option<unsafe extern "C" fn(user: *mut c_void, feature: *const FwFeatureInfo)>;

unsafe fn read_settings(assets: &Assets, settings: *const c_char) -> Outcome<yaml::Entries<Value>> {
    // SAFETY: the caller's pointer is null or to a terminated string.
    let text = unsafe { optional_text(settings, "settings") }?;
    Ok(yaml::read("settings", text.unwrap_or_default(), &assets.limits)?)
}

fn pairs(settings: &yaml::Entries<Value>) -> Vec<(&str, Value)> {
    settings.iter().map(|(name, value)| (name.as_str(), value.clone())).collect()
}

/// Brings a feature up, or adopts it if it is live. `name` is its folder from the project's root, without
/// ".renderFeature". `settings` is a YAML or JSON map such as "{ width: 3 }". It and `feature` may be null.
///
/// Ownership: the renderer's, until `fw_feature_destroy`.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_feature_create(
    renderer: *mut FwRenderer,
    name: *const c_char,
    settings: *const c_char,
    feature: *mut FwFeature,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let runtime = &mut host.renderer.runtime;
            let (name, settings) = (text(name, "name")?, read_settings(&runtime.assets, settings)?);
            let handle = runtime.create_feature(&FeatureRef::Name(name.into()), &pairs(&settings))?;
            if !feature.is_null() {
                feature.write(handle.0 + 1);
            }
            Ok(())
        })
    }
}

/// Changes the settings that a YAML or JSON map names: all of them or, on an error, none.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_feature_configure(
    renderer: *mut FwRenderer,
    feature: FwFeature,
    settings: *const c_char,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let runtime = &mut host.renderer.runtime;
            let settings = read_settings(&runtime.assets, settings)?;
            Ok(runtime.configure(FeatureHandle(index(feature, "feature")?), &pairs(&settings))?)
        })
    }
}

/// Takes a feature down. Its `teardown` runs in the next frame.
///
/// Ownership: frees all that the feature made.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_feature_destroy(renderer: *mut FwRenderer, feature: FwFeature) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            host.renderer.runtime.destroy_feature(FeatureHandle(index(feature, "feature")?));
            Ok(())
        })
    }
}

/// Says whether the next frame has a feature's passes. With `FwOptions::background_builds` that takes some frames, and
/// only `fw_begin_frame` moves it on. One that failed to start is ready, and has a diagnostic.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_feature_is_ready(
    renderer: *mut FwRenderer,
    feature: FwFeature,
    ready: *mut VkBool32,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let handle = FeatureHandle(index(feature, "feature")?);
            output(ready, "ready")?.write(host.renderer.runtime.is_ready(handle).into());
            Ok(())
        })
    }
}

/// Gives the live feature that `fw_feature_create` would adopt, or 0.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_feature_find(
    renderer: *mut FwRenderer,
    name: *const c_char,
    feature: *mut FwFeature,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let found = host.renderer.runtime.find_feature(&FeatureRef::Name(text(name, "name")?.into()));
            output(feature, "feature")?.write(found.map_or(0, |handle| handle.0 + 1));
            Ok(())
        })
    }
}

/// Passes the settings that a feature declares to `write`, live or not, as JSON with no terminating zero. Each name has
/// a `type`, `default`, `min`, `max`, `options` and `description`.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time. `write` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_feature_schema(
    renderer: *mut FwRenderer,
    name: *const c_char,
    write: FwWriteFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let declared = host.renderer.runtime.feature_schema(&FeatureRef::Name(text(name, "name")?.into()))?;
            deliver(write, user, json::settings(&declared).to_string().as_bytes())
        })
    }
}

/// Visits the live features, in the order that their passes take effect.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time. `visit` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_visit_features(
    renderer: *mut FwRenderer,
    visit: FwFeatureFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let visit = required(visit, "visit")?;
            for feature in host.renderer.runtime.features() {
                let values: serde_json::Value =
                    feature.values.iter().map(|(name, value)| (name, json::value(value))).collect();
                let (name, values) = (c_text(feature.name), c_text(&values.to_string()));
                let info = FwFeatureInfo {
                    feature: feature.handle.0 + 1,
                    name: name.as_ptr(),
                    values: values.as_ptr(),
                    running: feature.running.into(),
                    ready: feature.ready.into(),
                    hook_milliseconds: milliseconds(feature.hook_time),
                    ..Default::default()
                };
                visit(user, &info);
            }
            Ok(())
        })
    }
}
