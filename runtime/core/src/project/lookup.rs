//! Finds an asset or a file from the name that an author gave.

use std::collections::BTreeSet;

use framewright_schema::nearest;

use super::{AssetKind, Place, Project};

impl Place {
    /// The name of an asset's folder, without its suffix.
    pub fn identity(&self) -> String {
        let name = self.name();
        let name = name.strip_prefix("@builtin/").unwrap_or(&name);
        AssetKind::split(name).map_or(name, |(_, identity)| identity).to_owned()
    }

    /// The last part of [`Place::identity`].
    pub fn short_name(&self) -> String {
        self.identity().rsplit('/').next().unwrap_or_default().to_owned()
    }
}

impl Project {
    /// Every asset in the main root, sorted. Hidden folders and links are not searched.
    pub fn list(&self) -> Vec<(AssetKind, String)> {
        let (mut assets, mut folders) = (Vec::new(), vec![self.root()]);
        while let Some(folder) = folders.pop() {
            assets.extend(AssetKind::split(&folder.path).map(|(kind, identity)| (kind, identity.to_owned())));
            let children = self.children(&folder).into_iter().filter(|name| !name.starts_with(['.', '@']));
            folders.extend(
                children
                    .map(|name| folder.child(&name))
                    .filter(|child| !self.is_file(child) && !child.on_disk().is_some_and(|path| path.is_symlink())),
            );
        }
        assets.sort();
        assets
    }

    /// The folder of the asset that `identity` names for one in the folder `from`. Earlier kinds are preferred.
    pub(crate) fn find_asset(&self, from: &Place, identity: &str, kinds: &[AssetKind]) -> Result<Place, String> {
        let (kinds, identity) = match AssetKind::split(identity) {
            Some((kind, bare)) if kinds.contains(&kind) => (vec![kind], bare),
            _ => (kinds.to_vec(), identity),
        };
        let files: Vec<_> = kinds.iter().map(|kind| format!("{}/{}", kind.suffix(), kind.main_file())).collect();
        let noun = kinds.first().map_or("asset", |kind| kind.noun());
        self.find(&self.search_order(from), identity, &files, noun).map(|file| file.parent())
    }

    /// The file that `path` names for an asset in the folder `from`.
    pub(crate) fn find_file(&self, from: &Place, path: &str, noun: &str) -> Result<Place, String> {
        self.find(&self.search_order(from), path, &[String::new()], noun)
    }

    fn search_order(&self, from: &Place) -> [Place; 3] {
        [from.clone(), Place::root_of(&from.root), self.builtins()]
    }

    /// The first file that is `name` with one of `endings`, from one of `folders`.
    pub(crate) fn find(&self, folders: &[Place], name: &str, endings: &[String], noun: &str) -> Result<Place, String> {
        let candidates = || folders.iter().flat_map(|folder| endings.iter().map(move |ending| (folder, ending)));
        let mut places = candidates().filter_map(|(folder, ending)| folder.join(&format!("{name}{ending}"))).peekable();
        let Some(expected) = places.peek().map(Place::name) else {
            return Err(format!("the {noun} `{name}` lies outside the project; use a relative path that stays inside"));
        };
        places.find(|place| self.is_file(place)).ok_or_else(|| {
            let name = name.replace('\\', "/");
            let advice = match candidates().find_map(|(folder, ending)| self.respell(folder, &name, ending)) {
                Some(near) if near.to_lowercase() == name.to_lowercase() => {
                    format!("letter case matters, and it is spelt `{near}`")
                }
                Some(near) => format!("did you mean `{near}`?"),
                None => match candidates().find_map(|(folder, ending)| {
                    let wanted = folder.join(&format!("{name}{ending}"))?;
                    Some((self.lookalike(&wanted)?, wanted))
                }) {
                    Some((found, wanted)) => format!("there is a `{}`, but no `{}`", found.name(), wanted.name()),
                    None => format!("`{expected}` does not exist"),
                },
            };
            format!("no {noun} `{name:.200}`: {advice:.400}")
        })
    }

    /// `name` with each part replaced by the nearest that exists, if that leads to a file.
    fn respell(&self, folder: &Place, name: &str, ending: &str) -> Option<String> {
        let suffix = ending.split('/').next().unwrap_or_default();
        let (mut here, mut spelt) = (folder.clone(), Vec::new());
        let mut parts = name.split('/').peekable();
        while let Some(part) = parts.next() {
            let (children, suffix) = (self.children(&here), if parts.peek().is_some() { "" } else { suffix });
            let names = children.iter().filter_map(|child| child.strip_suffix(suffix));
            let exact = matches!(part, "." | "..") || children.contains(&format!("{part}{suffix}"));
            let part = if exact { part } else { nearest(part, names)? };
            here = here.join(part)?;
            spelt.push(part.to_owned());
        }
        let spelt = spelt.join("/");
        self.is_file(&folder.join(&format!("{spelt}{ending}"))?).then_some(spelt)
    }

    /// A file whose path differs from that of the missing `place` only in letter case, or in what follows a dot.
    pub(crate) fn lookalike(&self, place: &Place) -> Option<Place> {
        let stem = |name: &str| name.split('.').next().unwrap_or_default().to_lowercase();
        let found = place.path.split('/').try_fold(Place::root_of(&place.root), |here, part| {
            let children = self.children(&here);
            let alike = children.iter().map(String::as_str).filter(|child| stem(child) == stem(part));
            Some(here.child(if children.contains(part) { part } else { nearest(part, alike)? }))
        })?;
        let same_folder = found.parent().path.to_lowercase() == place.parent().path.to_lowercase();
        (same_folder && found != *place && self.is_file(&found)).then_some(found)
    }

    /// Fails if the missing `place` would be found on a file system that ignores letter case.
    pub(super) fn refuse_other_case(&self, place: &Place) -> Result<(), String> {
        match self.lookalike(place).filter(|found| found.path.to_lowercase() == place.path.to_lowercase()) {
            Some(found) => Err(format!("`{}` differs in letter case from the file `{}`", place.path, found.path)),
            None => Ok(()),
        }
    }

    fn children(&self, folder: &Place) -> BTreeSet<String> {
        let prefix = folder.child("").name();
        let in_memory = self.memory.range(prefix.clone()..).map_while(|(name, _)| name.strip_prefix(&prefix));
        let on_disk = folder.on_disk().and_then(|path| path.read_dir().ok()).into_iter().flatten().flatten();
        in_memory
            .filter_map(|rest| rest.split('/').next().map(str::to_owned))
            .chain(on_disk.filter_map(|entry| entry.file_name().into_string().ok()))
            .collect()
    }
}
