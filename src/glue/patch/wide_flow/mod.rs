//! Guards the operators and the conversions to text that a BigInt may reach, as in a snippet's `a + b`.
//!
//! Without BigInt nothing tells whether such an operand stands for one. So its guard gives the answer
//! that Numbers and BigInts share, and throws where they differ. Other code is left as it is.

mod graph;
mod guards;
mod moves;
mod walker;

use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_ecma_ast::{Id, Stmt};
use swc_ecma_visit::VisitMutWith;
use wasmparser::{ExternalKind, ValType};

use crate::glue::Context;
use graph::{Flow, Graph, Node};

const BIGINT: Node = 0;
/// The values of JavaScript's that the module holds as references.
const REFERENCES: Node = 1;
/// Whatever is thrown, or a promise may be rejected with.
const THROWN: Node = 2;

pub fn guard(cx: &Context, body: &mut Vec<Stmt>) {
    let mut first = Walker::new(cx, Vec::new());
    body.visit_mut_with(&mut first);
    let is_wide = first.graph.solve(BIGINT);
    if first.asked.iter().any(|node| is_wide[*node]) {
        body.visit_mut_with(&mut Walker::new(cx, is_wide));
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Place {
    Variable(Id),
    /// Every property of that name.
    Member(Atom),
    /// What the calls of a variable pass at that position.
    Argument(Node, usize),
}

/// Builds the graph. A second walk numbers the nodes alike, so it knows which are wide, and guards them.
struct Walker<'a> {
    cx: &'a Context<'a>,
    graph: Graph,
    places: FxHashMap<Place, Node>,
    is_wide: Vec<bool>,
    asked: Vec<Node>,
    /// Where the expression being walked goes.
    target: Option<Node>,
    /// What the pattern being walked is given.
    source: Option<Node>,
    /// The function being walked, and what it returns.
    function: Option<(Node, Node)>,
    /// The function whose `arguments` are in scope.
    arguments_of: Option<Node>,
    /// The node of the variable that the next function is assigned to.
    name: Option<Node>,
}

impl<'a> Walker<'a> {
    fn new(cx: &'a Context<'a>, is_wide: Vec<bool>) -> Self {
        let mut graph = Graph::default();
        assert_eq!([graph.add(), graph.add(), graph.add()], [BIGINT, REFERENCES, THROWN]);
        let (places, asked) = Default::default();
        let mut walker = Self {
            cx,
            graph,
            places,
            is_wide,
            asked,
            target: None,
            source: None,
            function: None,
            arguments_of: None,
            name: None,
        };
        walker.link_module();
        walker
    }

    fn link_module(&mut self) {
        let module = self.cx.module;
        let origin = |ty: &ValType| match *ty {
            ValType::I64 => Some(BIGINT),
            ValType::EXTERNREF => Some(REFERENCES),
            _ => None,
        };
        for (_, func, import) in module.indexed_imports().filter(|(kind, ..)| *kind == ExternalKind::Func) {
            let (ty, definition) = (module.func_type(func), self.member(import.name));
            for (position, origin) in ty.params().iter().map(origin).enumerate() {
                origin.inspect(|origin| self.graph.give(*origin, definition, graph::argument(position)));
            }
            if ty.results().contains(&ValType::EXTERNREF) {
                self.graph.flow(definition, Flow::Call, REFERENCES);
            }
            // The module looks for BigInts among the values that a page gives it.
            if import.name.contains("bigint") {
                self.graph.flow(BIGINT, Flow::Derived, REFERENCES);
            }
        }
        for export in module.exports.iter().filter(|export| export.kind == ExternalKind::Func) {
            let (ty, function) = (module.func_type(export.index), self.member(export.name));
            ty.results()
                .iter()
                .filter_map(origin)
                .for_each(|origin| self.graph.flow(origin, Flow::Return, function));
            for (position, _) in ty.params().iter().enumerate().filter(|(_, ty)| **ty == ValType::EXTERNREF) {
                self.graph.receive(function, graph::argument(position), REFERENCES);
            }
        }
    }

    fn place(&mut self, place: Place) -> Node {
        *self.places.entry(place).or_insert_with(|| self.graph.add())
    }

    fn member(&mut self, name: &str) -> Node {
        self.place(Place::Member(name.into()))
    }

    fn may_be_wide(&mut self, node: Node) -> bool {
        self.asked.push(node);
        self.is_wide.get(node) == Some(&true)
    }
}
