//! Changes the indices in a body, and gives each of its sites the shortest encoding.

use std::convert::Infallible;

use wasm_encoder::Encode;
use wasm_encoder::reencode::{Error as ReencodeError, Reencode};
use wasmparser::BinaryReader;

use super::program::Body;
use crate::error::Result;
use crate::wasm::SiteKind;
use crate::wasm::instruction::decode;

/// The new index for each old one.
#[derive(Default)]
pub struct Numbering {
    pub types: Vec<u32>,
    pub funcs: Vec<u32>,
    /// For `ref.func` and element segments.
    pub referents: Vec<u32>,
    pub tables: Vec<u32>,
    pub globals: Vec<u32>,
    pub tags: Vec<u32>,
    pub elements: Vec<u32>,
    pub data: Vec<u32>,
}

impl Numbering {
    pub fn body(&self, body: &Body<'_>) -> Result<Vec<u8>> {
        let mut out = Vec::with_capacity(body.bytes.len() + 16);
        let mut copied = 0;
        for site in &body.facts.sites {
            let start = site.offset as usize;
            if start < copied {
                continue;
            }
            out.extend_from_slice(&body.bytes[copied..start]);
            let opcode = body.bytes[start];
            let space = match site.kind {
                SiteKind::Call | SiteKind::TailCall => Some(&self.funcs),
                SiteKind::RefFunc => Some(&self.referents),
                SiteKind::Global => Some(&self.globals),
                _ => None,
            };
            if let Some(space) = space {
                let mut reader = BinaryReader::new(&body.bytes[start + 1..], 0);
                out.push(opcode);
                space[reader.read_var_u32()? as usize].encode(&mut out);
                copied = start + 1 + reader.current_position();
            } else {
                let (op, length) = decode(&body.bytes[start..])?;
                Reencode::instruction(&mut &*self, op)?.encode(&mut out);
                copied = start + length;
            }
        }
        out.extend_from_slice(&body.bytes[copied..]);
        Ok(out)
    }
}

impl Reencode for &Numbering {
    type Error = Infallible;

    fn type_index(&mut self, ty: u32) -> Result<u32, ReencodeError> {
        Ok(self.types[ty as usize])
    }

    fn table_index(&mut self, table: u32) -> Result<u32, ReencodeError> {
        Ok(self.tables[table as usize])
    }

    fn tag_index(&mut self, tag: u32) -> Result<u32, ReencodeError> {
        Ok(self.tags[tag as usize])
    }

    fn element_index(&mut self, element: u32) -> Result<u32, ReencodeError> {
        Ok(self.elements[element as usize])
    }

    fn data_index(&mut self, data: u32) -> Result<u32, ReencodeError> {
        Ok(self.data[data as usize])
    }
}
