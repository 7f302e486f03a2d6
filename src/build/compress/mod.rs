//! Compressed sizes, and the `.gz` and `.br` files.

mod brotli;

use std::io::{self, Write};

use crate::error::{Error, Result};
use crate::graph::{Artifact, Graph, Node, NodeId, Output};
use crate::manifest;

#[derive(Debug, Clone, Copy)]
pub enum Codec {
    Gzip(u32),
    Brotli(u32),
}

impl Codec {
    pub fn compress(self, bytes: &[u8], sink: impl Write) -> io::Result<()> {
        match self {
            Self::Gzip(level) => {
                let mut encoder = flate2::write::GzEncoder::new(sink, flate2::Compression::new(level));
                encoder.write_all(bytes)?;
                encoder.try_finish()
            }
            Self::Brotli(level) => brotli::compress(level, bytes, sink),
        }
    }

    pub fn size(self, bytes: &[u8]) -> u64 {
        let mut counter = Counter(0);
        self.compress(bytes, &mut counter).expect("counting cannot fail");
        counter.0
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Gzip(_) => "gz",
            Self::Brotli(_) => "br",
        }
    }

    /// Roughly, in nanoseconds.
    fn cost_per_byte(self) -> u64 {
        match self {
            Self::Brotli(10..) => 2000,
            Self::Gzip(7..) | Self::Brotli(7..) => 120,
            Self::Gzip(_) => 13,
            Self::Brotli(_) => 33,
        }
    }

    fn run(self, input: &Artifact, keep: bool) -> Result<Output> {
        if input.is_absent() {
            return Ok(Output::absent());
        }
        if !keep {
            return Ok(Output::data(&self.size(&input.bytes()?)));
        }
        let mut packed = Vec::new();
        self.compress(&input.bytes()?, &mut packed)
            .map_err(|error| Error::bug(format!("{self:?}: {error}")))?;
        let size = packed.len();
        Ok(Output::bytes(packed).with_facts(&size))
    }
}

struct Counter(u64);

impl Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A file, and the nodes whose facts are its compressed sizes.
pub struct Measured {
    pub file: String,
    pub node: NodeId,
    pub packed: [NodeId; 2],
}

/// Measures every file that the graph writes so far. `size` guesses a file's length from its node.
pub fn add(graph: &mut Graph<'_>, output: &manifest::Output, size: impl Fn(NodeId) -> u64) -> Vec<Measured> {
    let files: Vec<(NodeId, String)> =
        graph.nodes().filter_map(|(id, node)| Some((id, node.file.clone()?))).collect();
    let keep = output.precompress;
    let measure = |(node, file): (NodeId, String)| {
        let packed = [Codec::Gzip(output.gzip_level()), Codec::Brotli(output.brotli_level())].map(|codec| {
            let name = format!("{}.{}", graph[node].name, codec.extension());
            let declaration = format!("{codec:?}, keep: {keep}");
            let packed = Node::new(name, declaration, [node], move |inputs| codec.run(&inputs[node], keep))
                .reading_only_bytes()
                .costs(size(node) * codec.cost_per_byte());
            graph.add(if keep {
                packed.writes(format!("{file}.{}", codec.extension()))
            } else {
                packed.measurement()
            })
        });
        Measured { file, node, packed }
    };
    files.into_iter().map(measure).collect()
}

#[cfg(test)]
mod tests {
    use super::Codec;
    use crate::graph::Digest;

    #[test]
    fn brotli_gives_the_librarys_own_bytes_whatever_came_before() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in [0, 1, 70_000, 300, 65_536, 200_000, 9_000] {
            let text: Vec<u8> = std::iter::repeat_with(|| random.u8(b'a'..b'e')).take(length).collect();
            let (mut ours, mut plain) = (Vec::new(), Vec::new());
            Codec::Brotli(5).compress(&text, &mut ours).unwrap();
            let lgwin = if length > 1 << 17 { 18 } else { 17 };
            let params = ::brotli::enc::BrotliEncoderParams {
                quality: 5,
                lgwin,
                size_hint: length,
                ..Default::default()
            };
            ::brotli::BrotliCompress(&mut &text[..], &mut plain, &params).unwrap();
            assert!(ours == plain, "{length}");
        }
    }

    /// Sizes go into `manifest.json`, and so into the record. Any dependency can switch flate2 to another
    /// back end, and a back end could choose its matches by processor; either would show here.
    #[test]
    fn compressed_bytes_are_the_same_on_every_host() {
        let text: String =
            (0..6000_u64).map(|step| format!("{:x} ", step * step * step % 4099 * (step % 7))).collect();
        let digests = [Codec::Gzip(6), Codec::Gzip(9), Codec::Brotli(5), Codec::Brotli(11)].map(|codec| {
            let mut packed = Vec::new();
            codec.compress(text.as_bytes(), &mut packed).unwrap();
            Digest::of(packed).short()
        });
        assert_eq!(digests, ["0930ed090682", "79f5e6f3b7a4", "71b3a12adf0e", "335951b3fb2f"]);
    }
}
