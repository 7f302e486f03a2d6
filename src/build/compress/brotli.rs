//! Runs brotli's encoder with as little fresh memory as it can: the system takes longer to supply that than the
//! encoder takes over a small file.

use std::any::Any;
use std::cell::Cell;
use std::io::{self, Write};

use brotli::enc::command::Command;
use brotli::enc::encode::{BrotliEncoderDestroyInstance, BrotliEncoderOperation, BrotliEncoderStateStruct};
use brotli::enc::{Allocator, BrotliAlloc, SliceWrapper, SliceWrapperMut, StandardAlloc};

const BLOCK: usize = 1 << 16;
const METABLOCK: usize = 1 << 23;
/// The entries in the hash table for a file of up to 1 MiB, at level 5.
const TABLE: usize = 1 << 18;

pub fn compress(level: u32, bytes: &[u8], mut sink: impl Write) -> io::Result<()> {
    let mut encoder = BrotliEncoderStateStruct::new(Recycler);
    // The usual window is 2^22. One that still spans a small file finds the same matches, and is much quicker
    // to set up.
    encoder.params.lgwin = (bytes.len() + 16).next_power_of_two().ilog2().clamp(17, 22) as i32;
    encoder.params.quality = level as i32;
    // Servers run the C encoder, which hashes five bytes from 1 MiB on. This one does so only above 4 MiB, which
    // puts the sizes in between up to 5% off.
    encoder.params.size_hint =
        if bytes.len() < 1 << 20 { bytes.len() } else { bytes.len().max((1 << 22) + 1) };
    // Left alone, the encoder moves its list of commands to a slightly longer one after every block, which took
    // a quarter of its time. This is what it asks for a block, and enough for all the code before that.
    let block = bytes.len().min(BLOCK);
    encoder.cmd_alloc_size_ = block / 2 + 1 + (bytes.len() - block).min(METABLOCK) / 11;
    // SAFETY: a command is plain integers. Zeroed pages cost nothing until they are used.
    let commands = unsafe { Box::<[Command]>::new_zeroed_slice(encoder.cmd_alloc_size_).assume_init() };
    encoder.commands_ = commands.into_vec().into();

    let (mut unread, mut read, mut buffer) = (bytes.len(), 0, [0; 4096]);
    while !encoder.is_finished() {
        let (mut room, mut written) = (buffer.len(), 0);
        if !encoder.compress_stream(
            BrotliEncoderOperation::BROTLI_OPERATION_FINISH,
            &mut unread,
            bytes,
            &mut read,
            &mut room,
            &mut buffer,
            &mut written,
            &mut None,
            &mut |_, _, _, _| {},
        ) {
            return Err(io::Error::other("the encoder failed"));
        }
        sink.write_all(&buffer[..written])?;
    }
    BrotliEncoderDestroyInstance(&mut encoder);
    Ok(())
}

/// Keeps one hash table for each thread.
struct Recycler;

thread_local! {
    static SPARE: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
}

impl<T: Clone + Default + 'static> Allocator<T> for Recycler {
    type AllocatedMemory = <StandardAlloc as Allocator<T>>::AllocatedMemory;

    fn alloc_cell(&mut self, length: usize) -> Self::AllocatedMemory {
        let spare = (length == TABLE).then(|| SPARE.take()?.downcast::<Self::AllocatedMemory>().ok());
        let Some(mut table) = spare.flatten() else { return vec![T::default(); length].into() };
        table.slice_mut().fill(T::default());
        *table
    }

    fn free_cell(&mut self, memory: Self::AllocatedMemory) {
        if memory.slice().len() == TABLE {
            SPARE.set(Some(Box::new(memory)));
        }
    }
}

impl BrotliAlloc for Recycler {}
