use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use super::*;

const UNCACHED: Scheduler<'static> = Scheduler { cache: None, distrust: None, progress: &|_| {} };

/// Few declarations, so that keys collide; and bytes long enough to be let go early.
#[test]
fn random_graphs_give_what_evaluating_them_in_order_gives() {
    let folder = tempfile::tempdir().unwrap();
    let cached = Scheduler { cache: Some(Cache::new(folder.path(), u64::MAX, "test")), ..UNCACHED };
    let value =
        |salt: u8, inputs: Vec<u8>| inputs.iter().fold(salt, |sum, input| sum.wrapping_mul(31) ^ input);
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed / 2);
        let has_run: Vec<AtomicBool> = (0..12).map(|_| AtomicBool::new(false)).collect();
        let (mut graph, mut expected) = (Graph::default(), Vec::<u8>::new());
        for (index, flag) in has_run.iter().enumerate() {
            let inputs: Vec<NodeId> = (0..index).filter(|_| random.u8(..4) == 0).map(NodeId).collect();
            // The second graph of a pair differs from the first in one node.
            let (salt, leaves_state) =
                (random.u8(..2) + u8::from(index == 6 && seed % 2 == 1), random.u8(..4) == 0);
            expected.push(value(salt, inputs.iter().map(|input| expected[input.0]).collect()));
            let states: Vec<&AtomicBool> =
                inputs.iter().filter(|id| graph[**id].leaves_state).map(|id| &has_run[id.0]).collect();
            let declaration = format!("{salt} {:?}", leaves_state.then_some(index));
            let node = Node::new(index.to_string(), declaration, inputs.clone(), move |given| {
                assert!(states.iter().all(|state| state.load(SeqCst)));
                flag.store(true, SeqCst);
                let bytes = Error::collect(inputs.iter().map(|input| Ok(given[*input].bytes()?[0])))?;
                Ok(Output::bytes(vec![value(salt, bytes); 70_000]))
            });
            graph.add(Node { leaves_state, is_parallel: random.bool(), ..node.costs(random.u64(1..100)) });
        }
        let all: Vec<NodeId> = graph.nodes().map(|(id, _)| id).collect();
        for scheduler in [&cached, &UNCACHED] {
            let run = scheduler.run(&graph, &all).unwrap();
            for id in &all {
                assert_eq!(
                    run.get(*id).unwrap().artifact.sha256,
                    Digest::of(vec![expected[id.0]; 70_000]),
                    "{seed}"
                );
            }
        }
    }
}

#[test]
fn failures_and_panics_are_reported_together_and_stop_only_what_follows_them() {
    let runs = AtomicUsize::new(0);
    let count = |_: &Inputs| {
        runs.fetch_add(1, SeqCst);
        Ok(Output::default())
    };
    let mut graph = Graph::default();
    let fails = graph.add(Node::new("fails", "a", [], |_| Err(Error::input("refused"))));
    let panics = graph.add(Node::new("panics", "b", [], |_| panic!()));
    let later = graph.add(Node::new("later", "c", [], count).after(&[fails]));
    let apart = graph.add(Node::new("apart", "d", [], count));
    let error = UNCACHED.run(&graph, &[fails, panics, later, apart]).err().unwrap();
    let causes: Vec<&str> = error.problems.iter().map(|problem| problem.cause.as_str()).collect();
    assert_eq!((causes, runs.load(SeqCst)), (vec!["refused", "the node `panics` panicked"], 1));
    assert!(UNCACHED.run(&graph, &[later]).is_ok());
}

#[test]
fn the_longest_path_starts_first() {
    let mut graph = Graph::default();
    let idle = |_: &Inputs| Ok(Output::default());
    let long = graph.add(Node::new("long", "a", [], idle).costs(50));
    let head = graph.add(Node::new("head", "b", [], idle).costs(1));
    let tail = graph.add(Node::new("tail", "c", [head], idle).costs(60));
    let first = std::sync::OnceLock::new();
    let progress = |progress: Progress<'_>| _ = first.set(progress.running[0].to_owned());
    Scheduler { progress: &progress, ..UNCACHED }.run(&graph, &[long, tail]).unwrap();
    assert_eq!(first.get().unwrap(), "head");
}
