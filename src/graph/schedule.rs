//! Runs a graph on rayon's pool, the longest remaining path first.
//!
//! Whichever thread finishes a node does the bookkeeping, and hands out the nodes that have all they need, so no
//! worker ever waits for a dependency. At most one node per thread is out at a time, which keeps the choice of
//! the next one here; a worker with no node of its own helps inside the others.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::key::Key;
use super::{Artifact, Cache, Digest, Finished, Function, Graph, How, Inputs, Node, NodeId, Run, Work};
use crate::error::{Error, Result};

pub struct Scheduler<'a> {
    pub cache: Option<Arc<Cache>>,
    /// If set, every node runs, for this reason, and the cache is only written.
    pub distrust: Option<&'a str>,
    pub progress: &'a (dyn Fn(Progress<'_>) + Sync),
}

pub struct Progress<'a> {
    pub done: usize,
    pub total: usize,
    pub running: &'a [&'a str],
    /// The node that has just been handed out, if that is the news.
    pub started: Option<&'a Node<'a>>,
}

#[derive(Default)]
struct Slot {
    wanted: bool,
    /// Its cost plus that of the longest path after it.
    priority: u64,
    is_running: bool,
    /// Prerequisites that have not finished.
    unmet: usize,
    dependents: Vec<NodeId>,
    /// Dependents that have not finished, and may still want its bytes.
    readers: usize,
    key: Option<Key>,
    why: String,
    /// Nodes with the same key, which take this one's result.
    twins: Vec<NodeId>,
    /// Nodes that wait for this one to run again and leave its state.
    stalled: Vec<NodeId>,
    finished: Option<Finished>,
}

struct State<'g, 'a> {
    graph: &'g Graph<'a>,
    scheduler: &'g Scheduler<'g>,
    epoch: Instant,
    slots: Vec<Slot>,
    /// Nodes whose prerequisites have finished, not yet looked up.
    unblocked: Vec<NodeId>,
    runnable: BinaryHeap<(u64, Reverse<NodeId>)>,
    first_with_key: HashMap<Digest, NodeId>,
    last_keys: BTreeMap<String, Key>,
    errors: BTreeMap<NodeId, Error>,
}

impl Scheduler<'_> {
    /// Builds `wanted`. After a failure, nodes that do not depend on it still run, so that all errors come
    /// together.
    pub fn run(&self, graph: &Graph<'_>, wanted: &[NodeId]) -> Result<Run> {
        let state = Mutex::new(State::new(graph, self, wanted));
        rayon::in_place_scope(|scope| advance(scope, &state, None));
        state.into_inner().expect("bookkeeping does not panic").conclude()
    }
}

/// A node that has run: its result, and when it started.
type Ended = (NodeId, Result<Artifact>, Instant);

/// Takes in the node that `ended`, and starts all that can start.
fn advance<'s, 'g: 's, 'a: 'g>(
    scope: &rayon::Scope<'s>,
    shared: &'s Mutex<State<'g, 'a>>,
    ended: Option<Ended>,
) {
    let mut state = shared.lock().expect("bookkeeping does not panic");
    if let Some(ended) = ended {
        state.end(ended);
    }
    while let Some(id) = state.unblocked.pop() {
        state.look_up(id);
    }
    while let Some((id, function)) = state.next() {
        let (name, inputs) = (&state.graph[id].name, state.inputs(id));
        let store = state.scheduler.cache.clone().zip(state.slots[id.0].key.as_ref().map(Key::digest));
        state.report(Some(id));
        scope.spawn(move |scope| {
            let start = Instant::now();
            advance(scope, shared, Some((id, execute(name, function, inputs, store), start)));
        });
    }
    if state.running().next().is_some() {
        state.report(None);
    }
}

fn execute(
    name: &str,
    function: &Function<'_>,
    inputs: Inputs,
    store: Option<(Arc<Cache>, Digest)>,
) -> Result<Artifact> {
    let output = catch_unwind(AssertUnwindSafe(|| function(&inputs)))
        .unwrap_or_else(|_| Err(Error::bug(format!("the node `{name}` panicked"))))?;
    let bytes = Arc::new(output.bytes);
    let artifact = Artifact::new(bytes.clone(), &output.facts);
    if let Some((cache, key)) = store {
        cache.put(key, &artifact, &bytes);
    }
    Ok(artifact)
}

impl<'g, 'a> State<'g, 'a> {
    fn new(graph: &'g Graph<'a>, scheduler: &'g Scheduler<'g>, wanted: &[NodeId]) -> Self {
        let mut slots: Vec<Slot> = graph.nodes().map(|_| Slot::default()).collect();
        for id in wanted {
            slots[id.0].wanted = true;
        }
        for (id, node) in graph.nodes().rev() {
            if slots[id.0].wanted {
                node.inputs.iter().for_each(|input| slots[input.0].wanted = true);
            }
        }
        let mut unblocked = Vec::new();
        for (id, node) in graph.nodes().rev() {
            if !slots[id.0].wanted {
                continue;
            }
            let before: Vec<NodeId> = node.prerequisites().filter(|before| slots[before.0].wanted).collect();
            let slot = &mut slots[id.0];
            slot.priority += node.cost;
            slot.unmet = before.len();
            if slot.unmet == 0 {
                unblocked.push(id);
            }
            let priority = slot.priority;
            for before in before {
                let before = &mut slots[before.0];
                before.priority = before.priority.max(priority);
                before.dependents.push(id);
            }
            node.inputs.iter().chain(&node.hints).for_each(|input| slots[input.0].readers += 1);
        }
        let last_keys = scheduler.cache.as_ref().map(|cache| cache.last_keys()).unwrap_or_default();
        let (runnable, first_with_key, errors) = Default::default();
        Self {
            graph,
            scheduler,
            epoch: Instant::now(),
            slots,
            unblocked,
            runnable,
            first_with_key,
            last_keys,
            errors,
        }
    }

    fn inputs(&self, id: NodeId) -> Inputs {
        let artifact =
            |input: &NodeId| Some((*input, self.slots[input.0].finished.as_ref()?.artifact.clone()));
        Inputs(self.graph[id].inputs.iter().chain(&self.graph[id].hints).filter_map(artifact).collect())
    }

    fn running(&self) -> impl Iterator<Item = &'g Node<'a>> {
        self.graph.nodes().filter(|(id, _)| self.slots[id.0].is_running).map(|(_, node)| node)
    }

    fn report(&self, started: Option<NodeId>) {
        (self.scheduler.progress)(Progress {
            done: self.slots.iter().filter(|slot| slot.finished.is_some()).count(),
            total: self.slots.iter().filter(|slot| slot.wanted).count(),
            running: &self.running().map(|node| node.name.as_str()).collect::<Vec<_>>(),
            started: started.map(|id| &self.graph[id]),
        });
    }

    fn end(&mut self, (id, result, started): Ended) {
        self.slots[id.0].is_running = false;
        match result {
            Ok(artifact) => {
                let why = std::mem::take(&mut self.slots[id.0].why);
                self.finish(
                    id,
                    artifact,
                    How::Ran { why, start: started - self.epoch, took: started.elapsed() },
                );
            }
            Err(error) => _ = self.errors.insert(id, error),
        }
    }

    /// Finishes a node at once if its result is known, and otherwise arranges for it to be computed.
    fn look_up(&mut self, id: NodeId) {
        let node = &self.graph[id];
        if let Work::Source(artifact) = &node.work {
            return self.finish(id, artifact.clone(), How::Source);
        }
        let key = Key::of(self.graph, node, &self.inputs(id));
        let digest = key.digest();
        let why = self
            .scheduler
            .distrust
            .map_or_else(|| key.explain(self.last_keys.get(&node.name)), str::to_owned);
        self.slots[id.0].key = Some(key);
        if let Some(&first) = self.first_with_key.get(&digest) {
            match &self.slots[first.0].finished {
                None => return self.slots[first.0].twins.push(id),
                Some(finished) if self.keeps_bytes(first) => {
                    return self.finish(
                        id,
                        finished.artifact.clone(),
                        How::SameAs(self.graph[first].name.clone()),
                    );
                }
                Some(_) => {}
            }
        }
        let trusted = self.scheduler.cache.as_ref().filter(|_| self.scheduler.distrust.is_none());
        if let Some(artifact) = trusted.and_then(|cache| cache.get(digest)) {
            return self.finish(id, artifact, How::Cached);
        }
        self.first_with_key.insert(digest, id);
        self.slots[id.0].why = why;
        self.enqueue(id);
    }

    fn enqueue(&mut self, id: NodeId) {
        let lacks_state = |input: &&NodeId| {
            let how = self.slots[input.0].finished.as_ref().map(|finished| &finished.how);
            self.graph[**input].leaves_state && matches!(how, Some(How::Cached))
        };
        let Some(&input) = self.graph[id].inputs.iter().find(lacks_state) else {
            return self.runnable.push((self.slots[id.0].priority, Reverse(id)));
        };
        let slot = &mut self.slots[input.0];
        slot.stalled.push(id);
        if slot.stalled.len() == 1 {
            slot.why = format!("{} needs it", self.graph[id].name);
            self.enqueue(input);
        }
    }

    fn next(&mut self) -> Option<(NodeId, &'g Function<'a>)> {
        loop {
            let &(_, Reverse(id)) = self.runnable.peek()?;
            let node = &self.graph[id];
            if self.running().count() >= rayon::current_num_threads() || self.is_better_kept(id) {
                return None;
            }
            self.runnable.pop();
            if let Work::Function(function) = &node.work
                && (self.errors.is_empty() || !node.is_measurement)
            {
                self.slots[id.0].is_running = true;
                return Some((id, function));
            }
        }
    }

    /// A build ends with a long node that one thread must run alone. Single-threaded work that can wait is
    /// saved for the other threads to do beside it, and they help a parallel node in the meantime.
    fn is_better_kept(&self, id: NodeId) -> bool {
        let (node, slot) = (&self.graph[id], &self.slots[id.0]);
        let slots = || self.graph.nodes().map(|(_, node)| node).zip(&self.slots);
        if node.is_parallel
            || !slots()
                .any(|(node, other)| node.is_parallel && other.is_running && other.priority > slot.priority)
        {
            return false;
        }
        let waiting = slots().filter(|(node, slot)| {
            slot.wanted && !node.is_parallel && !slot.is_running && slot.finished.is_none()
        });
        let (total, longest) =
            waiting.fold((0, 0), |(total, longest), (node, _)| (total + node.cost, node.cost.max(longest)));
        // Only what would take a real share of that time is worth an idle moment now.
        node.cost < longest
            && node.cost * 50 > longest
            && total - node.cost < longest * rayon::current_num_threads() as u64
    }

    fn finish(&mut self, id: NodeId, artifact: Artifact, how: How) {
        let ran_again =
            self.slots[id.0].finished.replace(Finished { artifact: artifact.clone(), how }).is_some();
        if ran_again {
            return std::mem::take(&mut self.slots[id.0].stalled)
                .into_iter()
                .for_each(|next| self.enqueue(next));
        }
        for twin in std::mem::take(&mut self.slots[id.0].twins) {
            self.finish(twin, artifact.clone(), How::SameAs(self.graph[id].name.clone()));
        }
        for next in std::mem::take(&mut self.slots[id.0].dependents) {
            self.slots[next.0].unmet -= 1;
            if self.slots[next.0].unmet == 0 {
                self.unblocked.push(next);
            }
        }
        for &before in self.graph[id].inputs.iter().chain(&self.graph[id].hints) {
            self.slots[before.0].readers -= 1;
            if !self.keeps_bytes(before)
                && let Some(finished) = &mut self.slots[before.0].finished
            {
                finished.artifact = finished.artifact.without_bytes();
            }
        }
    }

    /// Large intermediate results are let go after their last reader.
    fn keeps_bytes(&self, id: NodeId) -> bool {
        const SMALL: u64 = 1 << 16;
        let (node, slot) = (&self.graph[id], &self.slots[id.0]);
        let is_small = slot.finished.as_ref().is_some_and(|finished| finished.artifact.size < SMALL);
        is_small || slot.readers > 0 || node.file.is_some() || node.is_source()
    }

    fn conclude(mut self) -> Result<Run> {
        let mut changed = false;
        for ((_, node), slot) in self.graph.nodes().zip(&self.slots) {
            if let (Some(key), Some(_)) = (&slot.key, &slot.finished) {
                changed |= self.last_keys.insert(node.name.clone(), key.clone()).as_ref() != Some(key);
            }
        }
        if let Some(cache) = self.scheduler.cache.as_ref().filter(|_| changed) {
            cache.remember_keys(&self.last_keys);
        }
        Error::all(self.errors.into_values())?;
        Ok(Run(self.slots.into_iter().map(|slot| slot.finished).collect()))
    }
}
