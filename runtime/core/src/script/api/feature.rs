//! `renderer.feature` and `RenderFeatures`.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use framewright_schema::{Code, Diagnostic, Keyword, Setting, Value};

use crate::{
    assets::{bad_declaration, require},
    pass::{
        frame::ShadedRow,
        table::{Datum, Handle, HandleKind},
    },
    project::AssetKind,
    roster::{FeatureAsset, FeatureHandle, Request, Roster},
    script::{
        host::{Host, Role},
        luau::{Field, Val},
        vm::{Answer, Call, Library, Reply, functions},
    },
};

pub(super) const FUNCTIONS: Library = functions![
    ("create", create),
    ("destroy", destroy),
    ("find", find),
    ("schema", schema),
    ("configure", configure),
    ("shaded", shaded),
];

pub(super) const LIST_FUNCTIONS: Library = functions![
    ("setEnabled", set_enabled),
    ("destroy", |host, _| host.request(Request::DestroyList).map(|()| Reply::NIL))
];

impl Host<'_, '_> {
    fn roster(&self) -> &Roster {
        self.state.roster.as_ref().unwrap_or(self.loader.world.roster)
    }

    /// The hook sees the effect at once, and the runtime acts on it when the hook has ended.
    fn request(&mut self, request: Request) -> Result<(), Diagnostic> {
        let world = self.loader.world;
        if self.state.requests.len() >= world.limits.feature_objects {
            let message = format!("it changes features more than {} times in one hook", world.limits.feature_objects);
            return Err(Diagnostic::new(Code::ScriptLimit, message));
        }
        self.state.roster.get_or_insert_with(|| world.roster.clone()).apply(request.clone());
        self.state.requests.push(request);
        Ok(())
    }

    /// The feature that a handle or an identity names, if it is live.
    fn live_feature(&self, feature: Field<'_>) -> Result<Option<Arc<FeatureAsset>>, Diagnostic> {
        // A feature's top level also runs just to find its settings, which must not set off other features.
        let in_a_hook = self.hook.is_some() || self.state.role == Role::Scene;
        require!(in_a_hook, "a feature can use `renderer.feature` only in its hooks, such as `setup`");
        let mut live = self.roster().assets();
        Ok(match feature.raw.read() {
            Val::Handle(Handle(HandleKind::Feature, index)) => live.find(|asset| asset.handle == FeatureHandle(index)),
            Val::Text(name) => match self
                .loader
                .with(|assets| assets.project.find_asset(self.loader.folder, name, &[AssetKind::Feature]))
            {
                Ok(folder) => live.find(|asset| asset.folder.name() == folder.name()),
                Err(_) => live.find(|asset| asset.is_called(name)),
            },
            _ => return Err(feature.mismatch("a feature's identity or handle")),
        }
        .cloned())
    }

    fn feature(&self, feature: Field<'_>) -> Result<Arc<FeatureAsset>, Diagnostic> {
        if let Some(live) = self.live_feature(feature)? {
            return Ok(live);
        }
        let name = feature
            .text()
            .map_err(|_| bad_declaration("this handle's feature is not live; name it by identity".into()))?;
        let folder =
            self.loader.with(|assets| assets.project.find_asset(self.loader.folder, name, &[AssetKind::Feature]));
        let (world, started) = (self.loader.world, Instant::now());
        let asset = world.catalog.get(folder.map_err(bad_declaration)?, world);
        self.loader.alarm.excuse(Duration::ZERO, started.elapsed());
        Ok(asset)
    }
}

fn handle(asset: &FeatureAsset) -> Reply {
    Reply::Handle(Handle(HandleKind::Feature, asset.handle.0))
}

fn create(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let asset = host.feature(call.field(0, "feature"))?;
    let values = asset.check(host.state.held.allowance.copy_entries(call.field(1, "settings"), |_| true)?)?;
    let (reply, creator) = (handle(&asset), (host.state.role == Role::Feature).then_some(host.state.id));
    host.request(Request::Create { asset, values, creator }).map(|()| reply)
}

fn destroy(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let Some(asset) = host.live_feature(call.field(0, "feature"))? else { return Ok(Reply::of(false)) };
    host.request(Request::Destroy(asset.handle)).map(|()| Reply::of(true))
}

fn find(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    Ok(host.live_feature(call.field(0, "feature"))?.map_or(Reply::NIL, |asset| handle(&asset)))
}

fn configure(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let asset = host.live_feature(call.field(0, "feature"))?;
    let asset =
        asset.ok_or_else(|| bad_declaration("this feature is not live; `create` it with its settings".into()))?;
    let values = asset.check(host.state.held.allowance.copy_entries(call.field(1, "values"), |_| true)?)?;
    host.request(Request::Configure(asset.handle, values)).map(|()| Reply::NIL)
}

/// A table of those fields that have a value.
fn record<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    Value::Map(fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect())
}

fn schema(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let describe = |setting: &Setting| {
        record([
            ("type", Some(setting.ty.name().into())),
            ("default", Some(setting.default.clone())),
            ("min", setting.min.map(Value::from)),
            ("max", setting.max.map(Value::from)),
            ("options", Some(setting.options.clone()).filter(|options| !options.is_empty()).map(Value::List)),
            ("description", setting.description.clone().map(Value::from)),
        ])
    };
    let asset = host.feature(call.field(0, "feature"))?;
    Ok(Reply::of(Value::Map(
        asset.schema()?.iter().map(|(name, setting)| (name.to_owned(), describe(setting))).collect(),
    )))
}

fn shaded(host: &mut Host<'_, '_>, _: &Call<'_>) -> Answer {
    host.state.asked_for_shaded = true;
    let describe = |ShadedRow { feature, pass, camera, pixels }| {
        record([
            ("feature", feature.map(Value::from)),
            ("pass", Some(pass.into())),
            ("camera", camera.map(Value::from)),
            ("pixels", Some((pixels as f64).into())),
        ])
    };
    Ok(Reply::Value(host.loader.world.results.shaded().into_iter().map(describe).collect()))
}

fn set_enabled(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    // It works with `:` as well as `.`.
    let enabled = call.field(usize::from(call.arg(0).table().is_some()), "enabled");
    let Some(enabled) = enabled.raw.flag() else { return Err(enabled.mismatch("true or false")) };
    require!(!enabled || !host.roster().list_is_destroyed(), "`RenderFeatures` was destroyed, so it cannot be enabled");
    host.request(Request::Enable(enabled)).map(|()| Reply::NIL)
}
