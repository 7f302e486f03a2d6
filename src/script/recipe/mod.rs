//! Minifies reach's own JavaScript, without the tree that swc would take ten times as long to build and print.
//!
//! It takes ES5 in the style of `recipes/`: every statement has its semicolon, and nothing uses `with` or
//! `eval`. A package's code never comes here. In debug builds, and so in every test, swc checks each result.

mod scopes;
mod tokens;

use scopes::Renaming;
use tokens::Token;

/// Local names are shortened and top-level ones kept. Local functions that nothing uses are left out.
pub fn minify_recipe(source: &str) -> String {
    let tokens = tokens::split(source);
    if cfg!(debug_assertions) {
        let shortened = shorten(tokens.clone(), &scopes::rename(&tokens));
        super::check_es5(&shortened).unwrap_or_else(|error| panic!("{error}"));
        let [before, after] = [source, &shortened].map(|text| super::minify(text).ok());
        assert!(before == after, "minifying changed the meaning of {before:?} to {after:?}");
    }
    let renaming = scopes::rename(&tokens);
    let kept = without_unused_functions(&tokens, &renaming);
    let renaming = if kept.len() == tokens.len() { renaming } else { scopes::rename(&kept) };
    shorten(kept, &renaming)
}

fn shorten<'a>(mut tokens: Vec<Token<'a>>, (uses, names): &'a Renaming) -> String {
    for used in uses {
        tokens[used.token].text = &names[used.variable];
    }
    tokens::join(&tokens)
}

fn without_unused_functions<'a>(tokens: &[Token<'a>], (uses, names): &Renaming) -> Vec<Token<'a>> {
    let mut counts = vec![0; names.len()];
    uses.iter().for_each(|used| counts[used.variable] += 1);
    let functions: Vec<_> =
        uses.iter().filter(|used| scopes::is_declared_function(tokens, used.token)).collect();
    let mut is_kept = vec![true; tokens.len()];
    // The one use that is left is the declaration.
    while let Some(unused) = functions.iter().find(|used| counts[used.variable] == 1 && is_kept[used.token]) {
        let function = unused.token - 1..unused.token + tokens::past_block(&tokens[unused.token..]);
        let inside = uses.iter().filter(|used| function.contains(&used.token) && is_kept[used.token]);
        inside.for_each(|used| counts[used.variable] -= 1);
        is_kept[function].fill(false);
    }
    tokens.iter().zip(is_kept).filter_map(|(token, is_kept)| is_kept.then_some(*token)).collect()
}

#[cfg(test)]
mod tests {
    use super::minify_recipe;

    #[test]
    fn only_space_and_local_names_change() {
        let cases = [
            (
                "var top = function (long) { return long + +a; }; // note",
                "var top=function(b){return b+ +a};",
            ),
            (
                "f(function (x, y) { return { x: x.y, get y() { return y; } }; })",
                "f(function(a,b){return{x:a.y,get y(){return b}}})",
            ),
            ("f(function (x) { return { set x(v) { x = v; } }; })", "f(function(a){return{set x(b){a=b}}})"),
            (
                "f(function own(x) { x: for (var k in x) break x; own(k, x); })",
                "f(function a(b){x:for(var c in b)break x;a(c,b)})",
            ),
            (
                "f(function () { g(); function g() { var x = h(1, y), y; } })",
                "f(function(){a();function a(){var a=h(1,b),b}})",
            ),
            (
                "f(function () { try {} catch (e) { var x = e; } return e; })",
                "f(function(){try{}catch(b){var a=b}return e})",
            ),
            ("f(function (x) { while (x(1)); })", "f(function(a){while(a(1));})"),
            (
                r#"f(function (x) { return /[/']x\//g.test('x"') ? x / 2 : 'x'; })"#,
                r#"f(function(a){return/[/']x\//g.test('x"')?a/2:"x"})"#,
            ),
        ];
        for (source, expected) in cases {
            assert_eq!(minify_recipe(source), expected);
        }
    }

    #[test]
    fn a_function_goes_if_only_unused_ones_use_it() {
        let source =
            "function top() { function x() { y(); z(); } function y() { if (1) {} } function z() {} z(); }";
        assert_eq!(minify_recipe(source), "function top(){function a(){}a()}");
    }

    #[test]
    fn many_variables_stay_apart() {
        let names: Vec<String> = (0..3000).map(|number| format!("v{number}")).collect();
        let list = names.join(",");
        let minified = minify_recipe(&format!("f(function(){{var {list};return[{list},aa]}})"));
        let (_, used) = minified.trim_end_matches("]})").split_once('[').unwrap();
        assert_eq!(used.split(',').collect::<std::collections::BTreeSet<_>>().len(), 3001);
    }
}
