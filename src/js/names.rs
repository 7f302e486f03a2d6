//! Short identifiers. Module-level names start with a capital and locals with a small letter, so
//! neither shadows the other.

use super::helper::Helper;
use super::ir::View;

/// A module-level identifier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

/// What generated code keeps of each memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Member {
    View(View),
    DataView,
    /// The same view, for a function whose local shadows the first name.
    Unshadowed(View),
    Copy,
    Fill,
    Object,
    Detour,
}

impl Member {
    const COUNT: u32 = 19;

    pub fn all() -> impl Iterator<Item = Self> {
        let views = View::ALL.into_iter().flat_map(|view| [Self::View(view), Self::Unshadowed(view)]);
        views.chain([Self::DataView, Self::Copy, Self::Fill, Self::Object, Self::Detour])
    }

    fn index(self) -> u32 {
        match self {
            Self::View(view) => view as u32,
            Self::DataView => 7,
            Self::Copy => 8,
            Self::Fill => 9,
            Self::Object => 10,
            Self::Unshadowed(view) => 11 + view as u32,
            Self::Detour => 18,
        }
    }
}

/// How many of each thing need a name.
pub struct Counts {
    pub memories: u32,
    pub results: u32,
    pub globals: u32,
    pub tables: u32,
    pub functions: u32,
    pub elements: u32,
    pub data: u32,
    pub types: u32,
}

/// Where each kind of thing starts in the sequence of names.
pub struct Names {
    results: u32,
    globals: u32,
    memories: u32,
    tables: u32,
    functions: u32,
    elements: u32,
    data: u32,
    dispatch: u32,
    types: u32,
}

impl Names {
    pub fn new(counts: &Counts) -> Self {
        let results = Member::COUNT + Helper::ALL.len() as u32;
        let globals = results + counts.results;
        let memories = globals + 2 * counts.globals;
        let tables = memories + Member::COUNT * counts.memories.saturating_sub(1);
        let functions = tables + counts.tables;
        let elements = functions + counts.functions;
        let data = elements + counts.elements;
        let dispatch = data + counts.data;
        Self { results, globals, memories, tables, functions, elements, data, dispatch, types: counts.types }
    }

    pub fn helper(helper: Helper) -> Name {
        Name(Member::COUNT + helper as u32)
    }

    pub fn memory(&self, memory: u8, member: Member) -> Name {
        match u32::from(memory).checked_sub(1) {
            None => Name(member.index()),
            Some(further) => Name(self.memories + further * Member::COUNT + member.index()),
        }
    }

    /// The variable that carries a function's result after the first: `slot` 0 is the second.
    pub fn result(&self, slot: u32) -> Name {
        Name(self.results + slot)
    }

    /// A global's low and high words; or, where it is imported and mutable, its getter and setter.
    pub fn global(&self, index: u32) -> [Name; 2] {
        [0, 1].map(|part| Name(self.globals + 2 * index + part))
    }

    pub fn table(&self, index: u32) -> Name {
        Name(self.tables + index)
    }

    pub fn function(&self, index: u32) -> Name {
        Name(self.functions + index)
    }

    pub fn function_index(&self, name: Name) -> Option<u32> {
        (self.functions..self.elements).contains(&name.0).then(|| name.0 - self.functions)
    }

    pub fn element(&self, index: u32) -> Name {
        Name(self.elements + index)
    }

    pub fn data(&self, index: u32) -> Name {
        Name(self.data + index)
    }

    pub fn dispatch(&self, table: u32, type_index: u32) -> Name {
        Name(self.dispatch + table * self.types + type_index)
    }

    /// The table and type of a name that `dispatch` gave.
    pub fn dispatched(&self, name: Name) -> Option<(u32, u32)> {
        name.0.checked_sub(self.dispatch).map(|at| (at / self.types, at % self.types))
    }
}

impl Name {
    /// Names from here on belong to the function that uses them, and are written after its own.
    const OWN: u32 = 1 << 31;

    /// A piece that was split from a function.
    pub fn piece(index: u32) -> Self {
        Self(Self::OWN + 2 * index)
    }

    /// A variable through which a function's pieces pass values back.
    pub fn output(slot: u32) -> Self {
        Self(Self::OWN + 2 * slot + 1)
    }

    pub fn own_number(self) -> Option<u32> {
        self.0.checked_sub(Self::OWN)
    }

    pub fn write(self, out: &mut String) {
        // The first memory's members and the first helpers, as mnemonics where they can be.
        const FIRST: &[u8] = b"BCKJHFGDNOZLAMQWRYSTUIPXEV";
        const REST: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
        write_number(self.0, FIRST, REST, out);
    }

    /// Whether it is a helper or belongs to a memory or table, and so is declared only if used.
    pub fn is_optional(self, names: &Names) -> bool {
        self.0 < names.results || (names.memories..names.tables).contains(&self.0) || self.0 >= names.dispatch
    }
}

/// How many locals have a name of one letter.
pub const LETTERS: u32 = 26;

/// Writes a local's or a label's name. No reserved word has a digit or a capital.
pub fn write_local(index: u32, out: &mut String) {
    write_number(index, b"abcdefghijklmnopqrstuvwxyz", b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_$", out);
}

fn write_number(number: u32, first: &[u8], rest: &[u8], out: &mut String) {
    out.push(char::from(first[number as usize % first.len()]));
    let mut remaining = number as usize / first.len();
    while remaining > 0 {
        remaining -= 1;
        out.push(char::from(rest[remaining % rest.len()]));
        remaining /= rest.len();
    }
}
