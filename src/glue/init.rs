//! Glue that is started by a call: finds that function, and has the runtime drive it.
//!
//! The function runs as its authors wrote it, wrappers and all, whether it awaits, chains promises
//! or is synchronous. Only its ways of getting a module are redirected, to `recipes/runtime/start.js`.

use swc_ecma_ast::*;

use super::bundle::Bundle;
use super::units::{Key, Units};
use super::{Context, Settings, Survey, split};
use crate::error::{Error, Result};
use crate::script::ast;

/// wasm-bindgen's own names for init, best first.
const USUAL_NAMES: [&str; 3] = ["default", "init", "initSync"];

pub struct Init {
    /// `None`: the API is itself the function.
    pub name: Option<String>,
}

pub fn refuse_setting(settings: &Settings) -> Result<()> {
    settings.init.as_ref().map_or(Ok(()), |name| {
        let cause = format!("`init` names `{name}`, but this glue instantiates its module as it loads");
        Err(Error::input(cause).remedy("remove `init` from [package]"))
    })
}

pub fn choose(units: &mut Units, survey: &Survey, settings: &Settings) -> Result<Init> {
    if !units.instantiates_anywhere() {
        return Err(Error::input(
            "this is not wasm-bindgen's glue: it has no import of a .wasm file, no `new WebAssembly.Instance` and no `WebAssembly.instantiate`",
        )
        .remedy("name the entry that wasm-bindgen wrote as `glue` (not its `_bg.js`), or leave `glue` out to treat the module as bare"));
    }
    let instantiators = units.instantiators();
    let mut candidates = units.api_names();
    candidates
        .retain(|&name| instantiators.contains(&Key::Api(name.into())) && !units.is_class(survey, name));
    let callables = survey.api_holders.iter().filter(|id| survey.parameters.contains_key(*id));
    let mut start: Vec<Key> =
        callables.map(|id| Key::Binding(id.clone())).filter(|key| instantiators.contains(key)).collect();
    let listed = || candidates.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");

    let wrappers: Vec<&str> = candidates.iter().copied().filter(|name| !USUAL_NAMES.contains(name)).collect();
    let usual = USUAL_NAMES.into_iter().find(|name| candidates.contains(name));
    let name = match (settings.init.as_deref(), usual, &wrappers[..]) {
        (Some(name), ..) if candidates.contains(&name) => Some(name),
        (Some(name), ..) => {
            let error = Error::input(format!("the glue has no export `{name}` that instantiates the module"));
            return Err(error.remedy(match candidates.is_empty() {
                true => "remove `init` from [package]".to_owned(),
                false => format!("set `init` to one of {}", listed()),
            }));
        }
        _ if !start.is_empty() => None,
        (_, None | Some("initSync"), &[wrapper]) => Some(wrapper),
        (_, Some(name), _) => Some(name),
        (_, None, []) => {
            return Err(Error::input(
                "the glue instantiates its module neither at its top level nor in a function that it exports",
            )
            .remedy("name the file that wasm-bindgen wrote as `glue`"));
        }
        _ => {
            let error =
                Error::input(format!("several exports of the glue instantiate the module: {}", listed()));
            return Err(error.remedy("set `init` in [package] to the one that a page calls first"));
        }
    };
    start.extend(
        candidates
            .iter()
            .filter(|&&other| Some(other) == name || USUAL_NAMES.contains(&other))
            .map(|&name| Key::Api(name.into())),
    );
    let name = name.map(str::to_owned);

    units.start_with(start);
    Ok(Init { name })
}

impl Init {
    /// Appends `$link($beginInit(input => api.init(input))); $finishInit($exports);`.
    pub fn run_around_instantiation(&self, cx: &Context, bundle: &mut Bundle) {
        let input = Ident::new_private("input".into(), Default::default());
        let api = Expr::from(bundle.api.clone());
        let function = self.name.iter().fold(api, |api, name| ast::member(api, name).into());
        let caller = ast::function([input.clone()], vec![ast::returns(ast::call(function, [input.into()]))]);
        bundle.body.push(split::marker(cx, ast::call(cx.part("$beginInit"), [caller.into()])));
        bundle.body.push(ast::statement(ast::call(cx.part("$finishInit"), [cx.part("$exports").into()])));
    }
}

/// Replaces an expression of start-up code if it is a means of fetching or compiling the module.
pub fn redirect_loading(cx: &Context, expr: &mut Expr) {
    let part = match cx.session.member_of_global(expr, "WebAssembly") {
        Some("instantiate" | "instantiateStreaming") => "$startInstantiate",
        Some("compile" | "compileStreaming") => "$startCompile",
        Some("Instance") => "$startInstance",
        Some("Module") => "$startModule",
        _ if ["fetch", "URL", "Request", "Response"].iter().any(|name| cx.session.is_global(expr, name)) => {
            "$giveToken"
        }
        _ if ast::named_member(expr)
            .is_some_and(|(_, name)| name == "readFile" || name == "readFileSync") =>
        {
            "$giveToken"
        }
        _ => return,
    };
    *expr = cx.part(part).into();
}
