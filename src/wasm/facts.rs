//! What one function body uses and refers to.
//!
//! Facts are gathered during validation. With them, reachability decodes no body, a pass skips the
//! bodies that it would not change, and renumbering copies the bytes between one site and the next.

use bitflags::bitflags;
use wasmparser::{BinaryReader, Catch, FunctionBody, Operator, RefType, ValType};

use super::instruction::{decode, first_instruction, length};
use super::{Feature, Features};

type Result<T> = wasmparser::Result<T>;

#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub features: Features,
    pub traits: Traits,
    /// In order of offset. An instruction with several indices has a site for each.
    pub sites: Vec<Site>,
}

bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// Reads or writes a memory.
        const MEMORY = 1;
        /// Has instructions after a branch, in the same block.
        const DEAD_CODE = 1 << 1;
        const THROWS = 1 << 2;
        const CATCHES = 1 << 3;
        /// Has a table or element instruction other than an indirect call.
        const TABLE_OPS = 1 << 4;
        /// Has `memory.init` or `data.drop`.
        const DATA_OPS = 1 << 5;
        /// Gives a local, a block or a `select` the type `nullexnref`.
        const NULL_TYPE = 1 << 6;
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Site {
    /// Where the instruction starts, counted from the body's local declarations.
    pub offset: u32,
    pub kind: SiteKind,
    pub index: u32,
}

/// What a site's index counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SiteKind {
    Call,
    TailCall,
    RefFunc,
    /// The type of an indirect call.
    IndirectType,
    TailIndirectType,
    /// The table of an indirect call.
    CalledTable,
    /// A table whose entries become values.
    ReadTable,
    /// A table that is written or measured.
    Table,
    BlockType,
    Global,
    Tag,
    Element,
    Data,
    /// The constant length of a `memory.copy`.
    CopyLength,
    /// The constant length of a `memory.fill`.
    FillLength,
    /// No index: the instruction may have a shorter encoding, the only one that old engines take.
    Padded,
}

impl Facts {
    /// For a body that needs no validation.
    pub fn of(body: &[u8]) -> Result<Self> {
        let mut collector = Collector::new(body)?;
        let mut start = first_instruction(body)?;
        while start < body.len() {
            let end = start + length(&body[start..])?;
            collector.note(start, end)?;
            start = end;
        }
        Ok(collector.facts)
    }

    pub fn indices(&self, kind: SiteKind) -> impl Iterator<Item = u32> {
        self.sites.iter().filter(move |site| site.kind == kind).map(|site| site.index)
    }
}

/// The proposal that introduced a value type.
pub fn feature_of(ty: ValType) -> Option<Feature> {
    match ty {
        ValType::V128 => Some(Feature::Simd),
        ValType::Ref(RefType::EXNREF | RefType::NULLEXNREF) => Some(Feature::Exnref),
        ValType::Ref(_) => Some(Feature::ReferenceTypes),
        _ => None,
    }
}

/// Sorts instructions by their first byte, and decodes only the rare ones.
pub(super) struct Collector<'a> {
    body: &'a [u8],
    previous: usize,
    current: usize,
    after_branch: bool,
    pub facts: Facts,
    /// Uses of each feature. Unlike `facts.features`, this counts those that are a matter of encoding.
    pub counts: [u32; Feature::ALL.len()],
}

impl<'a> Collector<'a> {
    pub fn new(body: &'a [u8]) -> Result<Self> {
        let (facts, counts) = Default::default();
        let mut collector = Self { body, previous: 0, current: 0, after_branch: false, facts, counts };
        for group in FunctionBody::new(BinaryReader::new(body, 0)).get_locals_reader()? {
            collector.value_type(group?.1);
        }
        Ok(collector)
    }

    /// Takes in the well-formed instruction at `start..end`.
    #[inline]
    pub fn note(&mut self, start: usize, end: usize) -> Result<()> {
        (self.previous, self.current) = (self.current, start);
        let bytes = &self.body[start..end];
        if self.after_branch {
            self.after_branch = false;
            if !matches!(bytes[0], 0x05 | 0x07 | 0x0b | 0x18 | 0x19) {
                self.facts.traits |= Traits::DEAD_CODE;
            }
        }
        // Linkers pad a relocated number to five bytes, of which the last is then zero.
        let padded = bytes.len() >= 6 && bytes[bytes.len() - 1] == 0;
        match bytes {
            [0x20..=0x22 | 0x45..=0xbf | 0x0b | 0x0d, ..] | [0x02..=0x04, 0x40 | 0x7c..=0x7f] => {}
            [0x28..=0x3e, 0..0x40, ..] if !padded => self.facts.traits |= Traits::MEMORY,
            [0x41..=0x44, ..] if !padded => {}
            [0x00 | 0x0c | 0x0e | 0x0f, ..] => self.after_branch = true,
            _ => self.note_rare(bytes)?,
        }
        Ok(())
    }

    fn note_rare(&mut self, bytes: &[u8]) -> Result<()> {
        let mut immediates = BinaryReader::new(&bytes[1..], 0);
        match bytes[0] {
            0x10 => self.site(SiteKind::Call, immediates.read_var_u32()?),
            0x23 | 0x24 => self.site(SiteKind::Global, immediates.read_var_u32()?),
            0x11 | 0x13 => {
                let is_tail = bytes[0] == 0x13;
                let kind = if is_tail { SiteKind::TailIndirectType } else { SiteKind::IndirectType };
                self.site(kind, immediates.read_var_u32()?);
                let is_long = immediates.bytes_remaining() > 1;
                let table = immediates.read_var_u32()?;
                self.site(SiteKind::CalledTable, table);
                self.counts[Feature::ReferenceTypes as usize] += u32::from(is_long || table != 0);
                if is_tail {
                    self.uses(Feature::TailCall);
                    self.after_branch = true;
                }
            }
            0x02..=0x04 => self.block_type(&bytes[1..])?,
            0x06 => {
                self.uses(Feature::ExceptionHandling);
                self.block_type(&bytes[1..])?;
            }
            0x07 => {
                self.site(SiteKind::Tag, immediates.read_var_u32()?);
                self.facts.traits |= Traits::CATCHES;
            }
            0x19 => self.facts.traits |= Traits::CATCHES,
            0x28..=0x3e => {
                self.site(SiteKind::Padded, 0);
                let names_memory = immediates.read_var_u32()? & 0x40 != 0;
                self.memory(if names_memory { immediates.read_var_u32()? } else { 0 }, names_memory);
            }
            0x3f | 0x40 => {
                self.site(SiteKind::Padded, 0);
                self.memory(immediates.read_var_u32()?, bytes.len() > 2);
            }
            0x41 | 0x42 => self.site(SiteKind::Padded, 0),
            0xc0..=0xc4 => self.uses(Feature::SignExt),
            0xfd => match immediates.read_var_u32()? {
                0x100.. => {
                    self.uses(Feature::Simd);
                    self.uses(Feature::RelaxedSimd);
                }
                0..=0x0b | 0x54..=0x5d => {
                    self.uses(Feature::Simd);
                    let names_memory = immediates.read_var_u32()? & 0x40 != 0;
                    self.memory(if names_memory { immediates.read_var_u32()? } else { 0 }, names_memory);
                    if names_memory {
                        self.site(SiteKind::Padded, 0);
                    }
                }
                _ => self.uses(Feature::Simd),
            },
            0x08..=0x0a | 0x12 | 0x1c | 0x1f | 0x25 | 0x26 | 0xd0..=0xd2 | 0xfc => {
                if bytes[0] == 0xfc && bytes[1] >= 0x80 {
                    self.site(SiteKind::Padded, 0);
                }
                self.note_decoded(decode(bytes)?.0, bytes)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn note_decoded(&mut self, op: Operator<'_>, bytes: &[u8]) -> Result<()> {
        use Feature::{BulkMemory, ReferenceTypes};
        match op {
            Operator::Throw { tag_index } => {
                self.site(SiteKind::Tag, tag_index);
                self.throws(Feature::ExceptionHandling);
            }
            Operator::Rethrow { .. } => self.throws(Feature::ExceptionHandling),
            Operator::ThrowRef => self.throws(Feature::Exnref),
            Operator::TryTable { try_table } => {
                self.uses(Feature::Exnref);
                self.block_type(&bytes[1..])?;
                for catch in try_table.catches {
                    self.facts.traits |= Traits::CATCHES;
                    if let Catch::One { tag, .. } | Catch::OneRef { tag, .. } = catch {
                        self.site(SiteKind::Tag, tag);
                    }
                }
            }
            Operator::ReturnCall { function_index } => {
                self.site(SiteKind::TailCall, function_index);
                self.uses(Feature::TailCall);
                self.after_branch = true;
            }
            Operator::TypedSelect { ty } => {
                self.uses(ReferenceTypes);
                self.value_type(ty);
            }
            Operator::RefNull { hty } => {
                let ty = RefType::new(true, hty).unwrap_or(RefType::FUNCREF);
                self.value_type(if ty == RefType::NULLEXNREF { ValType::EXNREF } else { ty.into() });
            }
            Operator::RefIsNull => self.uses(ReferenceTypes),
            Operator::RefFunc { function_index } => {
                self.site(SiteKind::RefFunc, function_index);
                self.uses(ReferenceTypes);
            }
            Operator::TableGet { table } => self.table_op(ReferenceTypes, SiteKind::ReadTable, table),
            Operator::TableSet { table }
            | Operator::TableFill { table }
            | Operator::TableGrow { table }
            | Operator::TableSize { table } => self.table_op(ReferenceTypes, SiteKind::Table, table),
            Operator::TableCopy { dst_table, src_table } => {
                self.site(SiteKind::Table, dst_table);
                self.table_op(BulkMemory, SiteKind::ReadTable, src_table);
            }
            Operator::TableInit { elem_index, table } => {
                self.site(SiteKind::Table, table);
                self.table_op(BulkMemory, SiteKind::Element, elem_index);
            }
            Operator::ElemDrop { elem_index } => self.table_op(BulkMemory, SiteKind::Element, elem_index),
            Operator::MemoryInit { data_index, mem } => {
                self.memory(mem, false);
                self.data_op(data_index);
            }
            Operator::DataDrop { data_index } => self.data_op(data_index),
            Operator::MemoryCopy { dst_mem, src_mem } => {
                self.bulk_op(SiteKind::CopyLength, dst_mem.max(src_mem), bytes.len() > 4)?;
            }
            Operator::MemoryFill { mem } => self.bulk_op(SiteKind::FillLength, mem, bytes.len() > 3)?,
            _ if matches!(bytes, [0xfc, 0..8 | 0x80..0x88, ..]) => self.uses(Feature::NontrappingFptoint),
            _ => {}
        }
        Ok(())
    }

    fn uses(&mut self, feature: Feature) {
        self.facts.features = self.facts.features.with(feature);
        self.counts[feature as usize] += 1;
    }

    fn site(&mut self, kind: SiteKind, index: u32) {
        self.facts.sites.push(Site { offset: self.current as u32, kind, index });
    }

    fn value_type(&mut self, ty: ValType) {
        if ty == RefType::NULLEXNREF.into() {
            self.facts.traits |= Traits::NULL_TYPE;
        }
        if let Some(feature) = feature_of(ty) {
            self.uses(feature);
        }
    }

    fn block_type(&mut self, bytes: &[u8]) -> Result<()> {
        let mut reader = BinaryReader::new(bytes, 0);
        match bytes[0] {
            0x40 => {}
            0x41..0x80 => self.value_type(reader.read()?),
            _ => {
                self.site(SiteKind::BlockType, reader.read_var_s33()? as u32);
                self.uses(Feature::Multivalue);
            }
        }
        Ok(())
    }

    fn memory(&mut self, memory: u32, is_spelt_out: bool) {
        self.facts.traits |= Traits::MEMORY;
        if memory != 0 {
            self.uses(Feature::Multimemory);
        } else if is_spelt_out {
            self.counts[Feature::Multimemory as usize] += 1;
        }
    }

    fn throws(&mut self, feature: Feature) {
        self.uses(feature);
        self.facts.traits |= Traits::THROWS;
        self.after_branch = true;
    }

    fn table_op(&mut self, feature: Feature, kind: SiteKind, index: u32) {
        self.uses(feature);
        self.site(kind, index);
        self.facts.traits |= Traits::TABLE_OPS;
    }

    fn data_op(&mut self, data: u32) {
        self.uses(Feature::BulkMemory);
        self.site(SiteKind::Data, data);
        self.facts.traits |= Traits::DATA_OPS;
    }

    fn bulk_op(&mut self, kind: SiteKind, memory: u32, is_long: bool) -> Result<()> {
        self.uses(Feature::BulkMemory);
        self.memory(memory, false);
        if is_long {
            self.site(SiteKind::Padded, 0);
        }
        if let [0x41, length @ ..] = &self.body[self.previous..self.current]
            && self.previous > 0
        {
            self.site(kind, BinaryReader::new(length, 0).read_var_i32()? as u32);
        }
        Ok(())
    }
}
