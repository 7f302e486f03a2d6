//! Renders the templates in `recipes/loader/`.

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::script;

/// The text of files in `recipes/loader/`, joined.
macro_rules! recipe {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!("../../recipes/loader/", $file))),+)
    };
}
pub(super) use recipe;

/// Nothing is escaped by default: a user's text goes through the filter `js`, or `e` in HTML.
pub(super) fn render(template: &str, context: impl Serialize) -> Result<String> {
    let mut environment = Environment::empty();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("js", |value: Value| literal(&serde_json::json!(value)));
    environment.add_filter("e", minijinja::filters::escape);
    let text = environment
        .render_str(template, Serde(context))
        .map_err(|error| Error::bug(format!("a loader template failed: {error}")))?;
    Ok(text + "\n")
}

/// An ASCII JavaScript literal that is safe inside `<script>`.
pub(super) fn literal(value: &serde_json::Value) -> String {
    use serde_json::Value::{Array, Object, String};
    match value {
        String(text) => script::string_literal(text),
        Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(",")),
        Object(fields) => {
            let field = |(key, value): (&_, _)| format!("\"{key}\":{}", literal(value));
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(","))
        }
        scalar => scalar.to_string(),
    }
}

/// Minifies `body`, the statements of a function, and gives that function as an expression.
pub(super) fn minified_function(parameters: &str, body: &str) -> String {
    script::minify_recipe(&format!("(function({parameters}){{\"use strict\";\n{body}\n}})"))
}
