//! A vector as scalar lanes, and the ways to look at them.

use wasm_encoder::{Instruction, ValType};

use super::scalar::Scalar;
use super::writer::Writer;

/// What an instruction takes a lane to be. A lane under 32 bits is an i32 that is sign-extended
/// (`S`), zero-extended (`U`), or has anything in its upper bits (`X`).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    S8,
    U8,
    X8,
    S16,
    U16,
    X16,
    I32,
    F32,
    I64,
    F64,
}

impl View {
    pub fn bytes(self) -> usize {
        match self {
            Self::S8 | Self::U8 | Self::X8 => 1,
            Self::S16 | Self::U16 | Self::X16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    pub fn lanes(self) -> usize {
        16 / self.bytes()
    }

    pub fn ty(self) -> ValType {
        match self {
            Self::F32 => ValType::F32,
            Self::I64 => ValType::I64,
            Self::F64 => ValType::F64,
            _ => ValType::I32,
        }
    }

    /// The integer view of this width that promises nothing more.
    pub fn plain(self) -> Self {
        Self::plain_of(self.bytes())
    }

    pub fn plain_of(bytes: usize) -> Self {
        match bytes {
            1 => Self::X8,
            2 => Self::X16,
            4 => Self::I32,
            _ => Self::I64,
        }
    }
}

/// Lanes of 32 or 64 bits each have their own type, so that moving one never converts it.
#[derive(Clone)]
pub struct Vector {
    /// Gives the lanes' width, and what the upper bits of narrow ones hold.
    pub view: View,
    pub lanes: Vec<Scalar>,
}

impl Vector {
    /// Lanes left out at the end are zero.
    pub fn new(view: View, mut lanes: Vec<Scalar>) -> Self {
        lanes.resize_with(view.lanes(), || Scalar::constant(view.ty(), 0));
        Self { view, lanes }
    }

    pub fn constant(bits: u128, view: View) -> Self {
        let lane = |index: usize| {
            let bits = (bits >> (index * view.bytes() * 8)) as u64;
            let extended = match view {
                View::S8 => bits as i8 as u64,
                View::S16 => bits as i16 as u64,
                _ => bits & u64::MAX >> (64 - view.bytes() * 8),
            };
            Scalar::constant(view.ty(), extended)
        };
        Self::new(view, (0..view.lanes()).map(lane).collect())
    }

    pub fn constant_bits(&self) -> Option<u128> {
        let width = self.view.bytes() * 8;
        self.lanes.iter().rev().try_fold(0, |bits: u128, lane| {
            Some(bits << width | u128::from(lane.constant_bits()? & u64::MAX >> (64 - width)))
        })
    }

    pub fn is_narrow(&self) -> bool {
        self.view.bytes() < 4
    }

    /// The lanes at the width of `view`, each in whatever type it already has.
    pub fn moved(self, view: View, code: &mut Writer) -> Vec<Scalar> {
        let (from, to) = (self.view.bytes(), view.bytes());
        if let Some(bits) = self.constant_bits() {
            return Self::constant(bits, view).lanes;
        }
        if from == to {
            return self.lanes.into_iter().map(|lane| extend(lane, self.view, view)).collect();
        }
        if from != 4 && to != 4 {
            return Self::new(View::I32, self.moved(View::I32, code)).moved(view, code);
        }
        if from > to {
            return self.lanes.into_iter().flat_map(|lane| split(lane, view, code)).collect();
        }
        let own_view = self.view;
        let mut lanes = self.lanes.into_iter();
        (0..view.lanes()).map(|_| join(lanes.by_ref().take(to / from).collect(), own_view)).collect()
    }

    pub fn viewed(self, view: View, code: &mut Writer) -> Vec<Scalar> {
        self.moved(view, code).into_iter().map(|lane| lane.reinterpret(view.ty())).collect()
    }
}

fn extend(lane: Scalar, from: View, to: View) -> Scalar {
    match to {
        _ if from == to => lane,
        View::S8 => lane.then(&Instruction::I32Extend8S),
        View::S16 => lane.then(&Instruction::I32Extend16S),
        View::U8 => lane & 0xff,
        View::U16 => lane & 0xffff,
        _ => lane,
    }
}

/// Cuts a 64-bit lane into words, or a word into narrow lanes.
pub fn split(lane: Scalar, view: View, code: &mut Writer) -> Vec<Scalar> {
    let whole = code.share(lane.bits());
    if whole.is_wide() {
        let halves = [whole.clone(), whole >> 32];
        return halves.map(|half| half.then(&Instruction::I32WrapI64).typed(ValType::I32)).into();
    }
    let width = view.bytes() as i64 * 8;
    let piece = |shift: i64| match view {
        View::S8 | View::S16 => {
            let on_top =
                if shift + width == 32 { whole.clone() } else { whole.clone() << (32 - width - shift) };
            on_top.with(whole.alike(32 - width), &Instruction::I32ShrS)
        }
        _ if shift + width == 32 => whole.clone() >> shift,
        _ if shift == 0 => extend(whole.clone(), view.plain(), view),
        _ => extend(whole.clone() >> shift, view.plain(), view),
    };
    (0..32).step_by(width as usize).map(piece).collect()
}

/// Makes a word of narrow lanes, or a 64-bit lane of two words.
fn join(pieces: Vec<Scalar>, view: View) -> Scalar {
    let (last, width) = (pieces.len() - 1, view.bytes() as i64 * 8);
    let placed = pieces.into_iter().enumerate().map(|(index, piece)| {
        let piece = match width {
            32 => piece.bits().then(&Instruction::I64ExtendI32U).typed(ValType::I64),
            _ if index == last => piece,
            8 => extend(piece, view, View::U8),
            _ => extend(piece, view, View::U16),
        };
        if index == 0 { piece } else { piece << (index as i64 * width) }
    });
    placed.reduce(|low, high| low | high).expect("a lane has at least two pieces")
}
