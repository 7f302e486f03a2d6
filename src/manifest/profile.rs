//! `[profile.NAME]`: the part of a package that a page calls.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use toml::Spanned;

use super::declared::Table;
use super::source::{Place, Source};
use super::{Size, names, suggest};
use crate::error::{Error, Result};

pub const FULL: &str = "full";

#[derive(Debug, Clone)]
pub struct Profile {
    pub name: String,
    /// Its own and those it inherits; `None` keeps everything.
    pub exports: Option<Vec<Pattern>>,
    /// Takes WebAssembly on early engines, where other profiles take JavaScript.
    pub early: bool,
    pub budgets: Vec<Budget>,
    pub place: Place,
}

/// An export's name, where `*` stands for any text.
#[derive(Debug, Clone)]
pub struct Pattern {
    pub text: String,
    place: Place,
}

/// The most that a page may download for a profile.
#[derive(Debug, Clone)]
pub struct Budget {
    /// `None` is every rung that is built per profile.
    pub rung: Option<String>,
    pub measure: Measure,
    pub limit: Size,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    Raw,
    Gzip,
    #[default]
    Brotli,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Keys {
    exports: Option<Vec<Spanned<String>>>,
    extends: Option<Spanned<String>>,
    early_wasm: Option<bool>,
    budget: Option<Spanned<toml::Value>>,
    budget_measure: Option<Measure>,
}

/// A profile before `extends` is followed.
struct Draft {
    profile: Profile,
    extends: Option<(String, Place)>,
    enabled: bool,
}

/// The enabled profiles, in order of name. `files` gains each file that `from` names.
pub fn read(
    tables: Vec<Table<'_>>,
    source: &Source,
    dir: &Path,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<Profile>> {
    let drafts = Error::collect(tables.into_iter().map(|table| draft(table, source, dir, files)))?;
    let drafts: BTreeMap<&str, &Draft> = drafts.iter().map(|draft| (&*draft.profile.name, draft)).collect();
    let profiles = Error::collect(drafts.values().map(|draft| {
        let exports = inherit(draft, &drafts)?;
        Ok(draft.enabled.then(|| Profile { exports, ..draft.profile.clone() }))
    }))?;
    let profiles: Vec<Profile> = profiles.into_iter().flatten().collect();
    if profiles.is_empty() {
        let error = drafts[FULL].profile.place.error("every profile is switched off");
        return Err(error.remedy("add a profile, or leave `full` on"));
    }
    Ok(profiles)
}

fn draft(mut table: Table<'_>, source: &Source, dir: &Path, files: &mut Vec<PathBuf>) -> Result<Draft> {
    names::check("profile name", &table.name, "-").map_err(|error| table.place.blame(error))?;
    let profile = Profile {
        name: table.name.clone(),
        exports: None,
        early: false,
        budgets: Vec::new(),
        place: table.place.clone(),
    };
    let mut draft = Draft { profile, extends: None, enabled: table.enabled };
    if let Some(from) = table.take::<Spanned<String>>("from")? {
        let path = super::locate(dir, from.get_ref());
        files.push(path.clone());
        let file = Source::read(&path).map_err(|error| source.place(from.span()).blame(error))?;
        let root = Spanned::new(0..0, toml::de::DeValue::Table(file.parse()?));
        draft.apply(file.decode(root, &[])?, &file)?;
    }
    draft.apply(table.decode(&["from", "enabled"])?, source)?;

    let has_exports = draft.profile.exports.as_ref().is_some_and(|exports| !exports.is_empty());
    match (table.name == FULL, has_exports || draft.extends.is_some()) {
        (true, true) => Err(table
            .place
            .error("the profile `full` always has every export")
            .remedy("give this profile another name")),
        (false, false) => Err(table
            .place
            .error(format!("the profile `{}` names no exports", table.name))
            .remedy("add `exports = [\"NAME\", ...]`, `extends` or `from`")),
        _ => Ok(draft),
    }
}

impl Draft {
    /// Lays `keys` over what is there, so that the manifest overrides a profile's own file.
    fn apply(&mut self, keys: Keys, source: &Source) -> Result<()> {
        let profile = &mut self.profile;
        if let Some(exports) = keys.exports {
            let pattern =
                |name: Spanned<String>| Pattern { place: source.place(name.span()), text: name.into_inner() };
            profile.exports = Some(exports.into_iter().map(pattern).collect());
        }
        if let Some(parent) = keys.extends {
            self.extends = Some((parent.get_ref().clone(), source.place(parent.span())));
        }
        profile.early = keys.early_wasm.unwrap_or(profile.early);
        if let Some(budget) = keys.budget {
            let place = source.place(budget.span());
            let limits = match budget.into_inner() {
                toml::Value::Table(rungs) => {
                    rungs.into_iter().map(|(rung, size)| (Some(rung), size)).collect()
                }
                size => vec![(None, size)],
            };
            profile.budgets = Error::collect(limits.into_iter().map(|(rung, size)| {
                let limit = Size::from_toml(&size).ok_or_else(|| {
                    place.error(Size::EXPECTED).remedy("write bytes, or a number and a unit")
                })?;
                Ok(Budget { rung, measure: Measure::default(), limit, place: place.clone() })
            }))?;
        }
        for budget in &mut profile.budgets {
            budget.measure = keys.budget_measure.unwrap_or(budget.measure);
        }
        Ok(())
    }
}

fn inherit(start: &Draft, drafts: &BTreeMap<&str, &Draft>) -> Result<Option<Vec<Pattern>>> {
    let mut chain: Vec<&str> = Vec::new();
    let mut exports = Vec::new();
    let mut draft = start;
    while draft.profile.name != FULL {
        chain.push(&draft.profile.name);
        exports.extend(draft.profile.exports.iter().flatten().cloned());
        let Some((parent, place)) = &draft.extends else { return Ok(Some(exports)) };
        if let Some(at) = chain.iter().position(|name| name == parent) {
            // Every member of the cycle words it alike, so it is reported once.
            let mut cycle = chain.split_off(at);
            let first = (0..cycle.len()).min_by_key(|index| cycle[*index]).unwrap_or(0);
            cycle.rotate_left(first);
            let place = drafts[cycle[0]].extends.as_ref().map_or(place, |(_, place)| place);
            let error =
                place.error(format!("profiles extend in a cycle: {} -> {}", cycle.join(" -> "), cycle[0]));
            return Err(error.remedy("remove one `extends`"));
        }
        draft = drafts.get(parent.as_str()).ok_or_else(|| {
            let others = drafts.keys().copied().filter(|name| *name != draft.profile.name);
            place.error(format!("there is no profile `{parent}` to extend")).remedy(suggest(parent, others))
        })?;
    }
    Ok(None)
}

impl Profile {
    /// The names in `api` that this profile keeps. Every pattern must match one.
    pub fn select(&self, api: &[String]) -> Result<BTreeSet<String>> {
        let Some(patterns) = &self.exports else { return Ok(api.iter().cloned().collect()) };
        let matches = Error::collect(patterns.iter().map(|pattern| {
            let matcher = pattern.matcher();
            let is_match =
                |name: &&String| matcher.as_ref().map_or(**name == pattern.text, |glob| glob.is_match(name));
            let found: Vec<&String> = api.iter().filter(is_match).collect();
            if found.is_empty() {
                let error = pattern.place.error(format!("the package exports no `{}`", pattern.text));
                return Err(error.remedy(suggest(&pattern.text, api.iter().map(String::as_str))));
            }
            Ok(found)
        }))?;
        Ok(matches.into_iter().flatten().cloned().collect())
    }
}

impl Pattern {
    /// Only `*` is special: an export may be named anything, `[a]` and `?` included.
    fn matcher(&self) -> Option<GlobMatcher> {
        if !self.text.contains('*') {
            return None;
        }
        let mut glob = self.text.split('*').map(globset::escape).collect::<Vec<_>>().join("*");
        while glob.contains("**") {
            glob = glob.replace("**", "*");
        }
        Some(GlobBuilder::new(&glob).backslash_escape(false).build().ok()?.compile_matcher())
    }
}
