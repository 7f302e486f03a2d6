//! Finds which declaration each word of a recipe means, and gives each a short name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::{Kind, Token};

const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// A function, a `catch` clause or, first of all, the program.
#[derive(Default)]
struct Scope<'a> {
    parent: usize,
    /// The scope that takes its `var`s.
    function: usize,
    /// Numbers from `Scopes::variables`.
    declares: Vec<usize>,
    by_name: FxHashMap<&'a str, usize>,
    /// The variables of outer scopes that it, or a scope in it, uses.
    borrows: Vec<usize>,
}

/// What is known inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Bracket {
    scope: usize,
    /// A word after a comma is being declared, in this scope.
    declares_in: Option<usize>,
    /// The parameters of this scope, or its body, come next.
    awaited: Option<usize>,
}

#[derive(Default)]
struct Scopes<'a> {
    all: Vec<Scope<'a>>,
    variables: usize,
    /// Each token that names a variable, with the scope in which to look for it.
    uses: Vec<(usize, usize)>,
}

/// A word that names a local variable.
pub struct Use {
    pub token: usize,
    pub variable: usize,
}

/// Every use of a local variable, its declarations included, in order; and each variable's new name.
pub type Renaming = (Vec<Use>, Vec<String>);

pub fn rename(tokens: &[Token<'_>]) -> Renaming {
    let Scopes { mut all, variables, uses } = Scopes::of(tokens);
    let mut globals = FxHashSet::from_iter(["do", "if", "in"]);
    let (mut resolved, mut counts) = (Vec::with_capacity(uses.len()), vec![0_usize; variables]);
    for (token, innermost) in uses {
        let (name, mut owner) = (tokens[token].text, innermost);
        while owner != 0 && !all[owner].by_name.contains_key(name) {
            owner = all[owner].parent;
        }
        if owner == 0 {
            globals.insert(name);
            continue;
        }
        let (variable, mut scope) = (all[owner].by_name[name], innermost);
        while scope != owner {
            all[scope].borrows.push(variable);
            scope = all[scope].parent;
        }
        counts[variable] += 1;
        resolved.push(Use { token, variable });
    }

    let spellings: Vec<String> =
        (0..).map(spelling).filter(|name| !globals.contains(&**name)).take(variables).collect();
    let mut numbers = vec![0; variables];
    for scope in &mut all[1..] {
        if scope.declares.len() > LETTERS.len() {
            scope.declares.sort_by_key(|variable| std::cmp::Reverse(counts[*variable]));
        }
        let taken: FxHashSet<usize> = scope.borrows.iter().map(|variable| numbers[*variable]).collect();
        for (variable, number) in scope.declares.iter().zip((0..).filter(|number| !taken.contains(number))) {
            numbers[*variable] = number;
        }
    }
    (resolved, numbers.into_iter().map(|number| spellings[number].clone()).collect())
}

/// Whether the token `at` is the name in a function statement.
pub fn is_declared_function(tokens: &[Token<'_>], at: usize) -> bool {
    match &tokens[..at] {
        [.., before, keyword] => keyword.text == "function" && matches!(before.text, "{" | "}" | ";"),
        [keyword] => keyword.text == "function",
        [] => false,
    }
}

/// No keyword of three letters or more has a digit.
fn spelling(number: usize) -> String {
    let (first, rest) = (char::from(LETTERS[number % LETTERS.len()]), number / LETTERS.len());
    match rest.checked_sub(1).map(|rest| (LETTERS.get(rest), rest)) {
        None => first.into(),
        Some((Some(second), _)) => [first, char::from(*second)].iter().collect(),
        Some((None, rest)) => format!("{first}{rest}"),
    }
}

impl<'a> Scopes<'a> {
    fn of(tokens: &[Token<'a>]) -> Self {
        let mut scopes = Self { all: vec![Scope::default()], ..Self::default() };
        let (mut here, mut outer) = (Bracket::default(), Vec::new());
        let text = |at: usize| tokens.get(at).map_or(";", |token| token.text);
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (text(at.wrapping_sub(1)), text(at + 1));
            let starts_item = |before: &str| matches!(before, "{" | "}" | "," | ";");
            let function = scopes.all[here.scope].function;
            match token.text {
                "(" | "[" | "{" => {
                    let (scope, is_body) = (here.awaited, token.text == "{");
                    outer.push(Bracket { awaited: scope.filter(|_| !is_body), ..here });
                    let declares_in = scope.filter(|_| !is_body);
                    here = Bracket { scope: scope.unwrap_or(here.scope), declares_in, awaited: None };
                }
                ")" | "]" | "}" => here = outer.pop().unwrap_or_default(),
                ";" => here.declares_in = None,
                // A property, a key or a label.
                _ if token.kind != Kind::Word || matches!(before, "." | "break" | "continue") => {}
                _ if after == ":" && starts_item(before) => {}
                "get" | "set"
                    if starts_item(before) && text(at + 2) == "(" && tokens[at + 1].kind == Kind::Word =>
                {
                    here.awaited = Some(scopes.open(here.scope, None));
                }
                "function" => here.awaited = Some(scopes.open(here.scope, None)),
                "catch" => here.awaited = Some(scopes.open(here.scope, Some(function))),
                "var" => here.declares_in = Some(function),
                name => match (before, here.awaited, here.declares_in) {
                    ("function", Some(own), _) => {
                        scopes.declare(
                            if is_declared_function(tokens, at) { function } else { own },
                            name,
                            at,
                        );
                    }
                    // An accessor's key.
                    (_, Some(_), _) => {}
                    ("var" | "," | "(", _, Some(scope)) => {
                        scopes.declare(scope, name, at);
                        // So that a `catch` clause around it does not take the same name.
                        *scopes.uses.last_mut().expect("a declaration is a use") = (at, here.scope);
                    }
                    _ => scopes.uses.push((at, here.scope)),
                },
            }
        }
        scopes
    }

    /// `function` is `None` if the new scope is one itself.
    fn open(&mut self, parent: usize, function: Option<usize>) -> usize {
        let scope = self.all.len();
        self.all.push(Scope { parent, function: function.unwrap_or(scope), ..Scope::default() });
        scope
    }

    fn declare(&mut self, scope: usize, name: &'a str, at: usize) {
        let Scope { declares, by_name, .. } = &mut self.all[scope];
        by_name.entry(name).or_insert_with(|| {
            declares.push(self.variables);
            self.variables += 1;
            self.variables - 1
        });
        self.uses.push((at, scope));
    }
}
