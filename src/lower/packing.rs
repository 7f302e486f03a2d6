//! Leaves the zeros out of a module's data, since a new memory holds them already.
//!
//! Optimisers do this with thousands of segments, whose headers cost nine bytes each and compress
//! badly. Here one segment holds the runs of other bytes end to end, and a second lists the length
//! of each run and of the gap before it. A start function moves the runs into place and clears the
//! list, so memory ends up exactly as the original's segments leave it.

use wasm_encoder::Encode;

use super::live::fits;
use super::program::{Data, Program};
use crate::error::Result;
use crate::wasm::{ConstOp, Mode, SiteKind};

/// A gap costs two bytes in the list.
const SHORTEST_GAP: u64 = 3;
const SEGMENT_HEADER: usize = 8;
/// Several times the size of the code that unpacks.
const LEAST_SAVING: usize = 1024;

pub fn pack(program: &mut Program<'_>) -> Result<()> {
    let Some(segments) = plain_segments(program) else { return Ok(()) };
    let mut image = Image::default();
    for (offset, index) in &segments {
        image.add(*offset, &program.data[*index].bytes);
    }
    let mut list = Vec::new();
    for (length, gap) in image.runs.iter().skip(1).rev() {
        length.encode(&mut list);
        gap.encode(&mut list);
    }
    let before: usize =
        segments.iter().map(|(_, index)| program.data[*index].bytes.len() + SEGMENT_HEADER).sum();
    let fits_after = image.end + list.len() as u64 <= program.memories[0].ty.minimum << 16;
    let place = if fits_after { Some(image.end) } else { image.start.checked_sub(list.len() as u64) };
    let Some(place) = place.filter(|_| image.bytes.len() + list.len() + LEAST_SAVING <= before) else {
        return Ok(());
    };
    for (_, index) in segments {
        program.data[index] = Data { mode: Mode::Passive, bytes: Default::default() };
    }
    let arguments = [image.start + image.bytes.len() as u64, image.end, place];
    program.data.push(segment(image.start, image.bytes));
    if !list.is_empty() {
        program.data.push(segment(place, list));
        let unpack = program.add_library(include_str!("../../recipes/lower/unpack.wat"))?.get("unpack")?;
        let start = program.start;
        program.start = Some(program.add_func(&[], &[], |code| {
            arguments.iter().for_each(|argument| _ = code.emit().i32_const(*argument as i32));
            code.emit().call(unpack);
            start.inspect(|start| _ = code.emit().call(*start));
        })?);
    }
    Ok(())
}

fn segment(offset: u64, bytes: Vec<u8>) -> Data<'static> {
    Data { mode: Mode::Active { target: 0, offset: ConstOp::I32(offset as i32).into() }, bytes: bytes.into() }
}

/// The offset and index of each active segment of memory 0, lowest first, provided that the memory
/// is the module's own, and that they fit, do not overlap, and are named by no instruction.
fn plain_segments(program: &Program<'_>) -> Option<Vec<(u64, usize)>> {
    let memory = program.memories.first().filter(|memory| memory.import.is_none())?;
    let mut segments = Vec::new();
    for (index, data) in program.data.iter().enumerate() {
        if let Mode::Active { target: 0, offset } = &data.mode {
            let is_inside = fits(offset, data.bytes.len(), memory.ty.minimum << 16);
            segments.push((offset.known_offset().filter(|_| is_inside)?, index));
        }
    }
    segments.sort_unstable();
    let end = |(offset, index): (u64, usize)| offset + program.data[index].bytes.len() as u64;
    let are_apart = segments.windows(2).all(|pair| end(pair[0]) <= pair[1].0);
    let is_named =
        program.indices(SiteKind::Data).any(|data| program.data[data as usize].mode != Mode::Passive);
    (are_apart && !is_named).then_some(segments)
}

#[derive(Default)]
struct Image {
    /// The address of the first byte that is not zero, and the one after the last.
    start: u64,
    end: u64,
    bytes: Vec<u8>,
    /// The length of each run, and of the gap before it.
    runs: Vec<(u64, u64)>,
}

impl Image {
    fn add(&mut self, mut address: u64, data: &[u8]) {
        for piece in data.split(|byte| *byte == 0) {
            if !piece.is_empty() {
                self.add_piece(address, piece);
            }
            address += piece.len() as u64 + 1;
        }
    }

    fn add_piece(&mut self, address: u64, piece: &[u8]) {
        let (gap, length) = (address - self.end, piece.len() as u64);
        match self.runs.last_mut() {
            Some((run, _)) if gap < SHORTEST_GAP => {
                self.bytes.resize(self.bytes.len() + gap as usize, 0);
                *run += gap + length;
            }
            Some(_) => self.runs.push((length, gap)),
            None => (self.start, self.runs) = (address, vec![(length, 0)]),
        }
        self.bytes.extend_from_slice(piece);
        self.end = address + length;
    }
}
