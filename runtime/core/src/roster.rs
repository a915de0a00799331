//! Which features should be live, and with which settings.
//!
//! The *roster* is plain data that hosts and scripts change through requests. Between hooks, the runtime starts and
//! ends VMs until they match it.

use std::{collections::BTreeMap, sync::Arc};

use framewright_schema::{Diagnostic, Settings, Value};

use crate::{
    assets::bad_declaration,
    project::{AssetKind, Place},
};

/// Names a feature, whether or not it is live at the moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FeatureHandle(pub u32);

/// What is known about a feature without it being live.
pub(crate) struct FeatureAsset {
    pub handle: FeatureHandle,
    pub folder: Place,
    /// Its identity; for one in a project of its own, just its name.
    pub name: Arc<str>,
    /// Its declarations, or why it does not load.
    pub settings: Result<Settings, Diagnostic>,
    /// The Luau files that its top level reads or looks for.
    pub files: Vec<String>,
}

impl FeatureAsset {
    pub fn schema(&self) -> Result<&Settings, Diagnostic> {
        self.settings.as_ref().map_err(Clone::clone)
    }

    /// A value in its stored form, if the feature allows it.
    pub fn check_one(&self, name: &str, value: &Value) -> Result<Value, Diagnostic> {
        self.schema()?.check(name, value).map_err(|message| bad_declaration(format!("in `{}`: {message}", self.name)))
    }

    /// As [`FeatureAsset::check_one`], for all of them or none.
    pub fn check(&self, values: Vec<(String, Value)>) -> Result<Vec<(String, Value)>, Diagnostic> {
        self.schema()?;
        values.into_iter().map(|(name, value)| self.check_one(&name, &value).map(|value| (name, value))).collect()
    }

    /// Whether a script that cannot reach its folder means it by `name`.
    pub fn is_called(&self, name: &str) -> bool {
        let name = AssetKind::split(name).map_or(name, |(_, identity)| identity);
        name == &*self.name || name == self.folder.identity()
    }
}

/// Every setting's value. A change makes a new one, so a VM can tell by the pointer.
pub(crate) type SettingValues = Arc<BTreeMap<String, Value>>;
type Given = Vec<(String, Value)>;

#[derive(Clone)]
pub(crate) enum Request {
    /// Brings a feature up, or adopts it. `creator` is the feature whose end takes it down.
    Create {
        asset: Arc<FeatureAsset>,
        values: Given,
        creator: Option<u64>,
    },
    Destroy(FeatureHandle),
    Configure(FeatureHandle, Given),
    Enable(bool),
    DestroyList,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub asset: Arc<FeatureAsset>,
    /// Changes when the feature is to start again.
    pub instance: u64,
    pub values: SettingValues,
    /// What was set, kept even while the feature is broken or does not allow it.
    given: Arc<BTreeMap<String, Value>>,
    creator: Option<u64>,
}

impl Member {
    fn configure(&mut self, values: Given) {
        Arc::make_mut(&mut self.given).extend(values);
        let settings = self.asset.settings.iter().flat_map(|settings| settings.iter());
        let values = settings.map(|(name, setting)| {
            let given = self.given.get(name).and_then(|value| setting.check(name, value).ok());
            (name.to_owned(), given.unwrap_or_else(|| setting.default.clone()))
        });
        self.values = Arc::new(values.collect());
    }
}

/// An entry of the `RenderFeatures` list.
#[derive(Clone)]
pub(crate) struct Listed {
    pub asset: Arc<FeatureAsset>,
    pub values: Given,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum ListState {
    #[default]
    Enabled,
    Disabled,
    Destroyed,
}

#[derive(Clone, Default)]
pub(crate) struct Roster {
    /// Listed features in the list's order, then the others in the order that they came up.
    pub members: Vec<Member>,
    /// Whether the VMs may be behind.
    pub changed: bool,
    list: Arc<Vec<Listed>>,
    list_state: ListState,
    instances: u64,
}

impl Roster {
    /// The live features.
    pub fn assets(&self) -> impl Iterator<Item = &Arc<FeatureAsset>> {
        self.members.iter().map(|member| &member.asset)
    }

    pub fn list_is_destroyed(&self) -> bool {
        self.list_state == ListState::Destroyed
    }

    fn member(&mut self, handle: FeatureHandle) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.asset.handle == handle)
    }

    pub fn apply(&mut self, request: Request) {
        self.changed = true;
        match request {
            Request::Create { asset, values, creator } => self.create(asset, values, creator),
            Request::Destroy(handle) => self.members.retain(|member| member.asset.handle != handle),
            Request::Configure(handle, values) => {
                self.member(handle).into_iter().for_each(|it| it.configure(values.clone()))
            }
            Request::Enable(true) => self.set_list_state(ListState::Enabled),
            Request::Enable(false) => self.set_list_state(ListState::Disabled),
            Request::DestroyList => self.set_list_state(ListState::Destroyed),
        }
    }

    fn create(&mut self, asset: Arc<FeatureAsset>, values: Given, creator: Option<u64>) {
        if let Some(member) = self.member(asset.handle) {
            member.creator = member.creator.filter(|_| member.creator == creator);
            return member.configure(values);
        }
        self.instances += 1;
        let mut member =
            Member { asset, instance: self.instances, values: Arc::default(), given: Arc::default(), creator };
        member.configure(values);
        self.members.push(member);
        self.sort();
    }

    fn sort(&mut self) {
        let place = |member: &Member| self.list.iter().position(|listed| listed.asset.handle == member.asset.handle);
        self.members.sort_by_cached_key(|member| place(member).unwrap_or(usize::MAX));
    }

    fn set_list_state(&mut self, state: ListState) {
        if self.list_is_destroyed() {
            return;
        }
        let was_enabled = std::mem::replace(&mut self.list_state, state) == ListState::Enabled;
        for Listed { asset, values } in
            self.list.clone().iter().filter(|_| was_enabled != (state == ListState::Enabled))
        {
            self.apply(match was_enabled {
                true => Request::Destroy(asset.handle),
                false => Request::Create { asset: asset.clone(), values: values.clone(), creator: None },
            });
        }
    }

    /// Replaces the list, and acts only on what differs, so that settings moved at run time stay as they are.
    pub fn set_list(&mut self, list: Vec<Listed>, revive: bool) {
        if revive && self.list_is_destroyed() {
            (self.list, self.list_state) = Default::default();
        }
        let (old, new) = (std::mem::replace(&mut self.list, Arc::new(list)), self.list.clone());
        if self.list_state != ListState::Enabled {
            return;
        }
        let values_in = |list: &[Listed], handle| {
            let mut entries = list.iter().filter(|listed| listed.asset.handle == handle).peekable();
            entries
                .peek()
                .is_some()
                .then(|| entries.flat_map(|listed| listed.values.clone()).collect::<BTreeMap<_, _>>())
        };
        for Listed { asset, .. } in old.iter().chain(new.iter()) {
            let request = match (values_in(&old, asset.handle), values_in(&new, asset.handle)) {
                (Some(before), Some(after)) => {
                    if let Some(member) = self.member(asset.handle) {
                        Arc::make_mut(&mut member.given)
                            .retain(|name, _| after.contains_key(name) || !before.contains_key(name));
                    }
                    let changed = after.into_iter().filter(|(name, value)| before.get(name) != Some(value));
                    Request::Configure(asset.handle, changed.collect())
                }
                (None, Some(after)) => {
                    Request::Create { asset: asset.clone(), values: Vec::from_iter(after), creator: None }
                }
                (_, None) => Request::Destroy(asset.handle),
            };
            self.apply(request);
        }
        self.sort();
    }

    /// Starts a live feature again from a new load of it, with its settings kept.
    pub fn restart(&mut self, asset: Arc<FeatureAsset>) {
        self.instances += 1;
        self.changed = true;
        let instance = self.instances;
        if let Some(member) = self.member(asset.handle) {
            (member.asset, member.instance) = (asset, instance);
            member.configure(Vec::new());
        }
    }

    /// Takes down the features that only this script asked for.
    pub fn abandon(&mut self, creator: u64) {
        self.changed = true;
        self.members.retain(|member| member.creator != Some(creator));
    }
}
