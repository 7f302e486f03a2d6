//! A Merkle tree over SHA-256, with the shape and prefixes of RFC 6962.

use sha2::{Digest, Sha256};

pub type Hash = [u8; 32];

/// One step from a leaf towards the root.
pub struct Link {
    pub sibling_is_left: bool,
    pub sibling: Hash,
}

pub fn leaf(entry: &[u8]) -> Hash {
    Sha256::new().chain_update([0]).chain_update(entry).finalize().into()
}

fn parent(left: &Hash, right: &Hash) -> Hash {
    Sha256::new().chain_update([1]).chain_update(left).chain_update(right).finalize().into()
}

fn halves(leaves: &[Hash]) -> (&[Hash], &[Hash]) {
    leaves.split_at(leaves.len().next_power_of_two() / 2)
}

pub fn root(leaves: &[Hash]) -> Hash {
    match leaves {
        [] => Sha256::digest([]).into(),
        [only] => *only,
        _ => {
            let (left, right) = halves(leaves);
            parent(&root(left), &root(right))
        }
    }
}

pub fn chain(leaves: &[Hash], index: usize) -> Vec<Link> {
    if leaves.len() < 2 {
        return Vec::new();
    }
    let (left, right) = halves(leaves);
    let (mut links, other) = match index.checked_sub(left.len()) {
        None => (chain(left, index), right),
        Some(index) => (chain(right, index), left),
    };
    links.push(Link { sibling_is_left: index >= left.len(), sibling: root(other) });
    links
}

pub fn follow(leaf: Hash, links: impl Iterator<Item = Link>) -> Hash {
    links.fold(leaf, |hash, link| {
        if link.sibling_is_left { parent(&link.sibling, &hash) } else { parent(&hash, &link.sibling) }
    })
}
