//! Times and memory of whole processes.

use std::process::Command;
use std::time::Instant;

use crate::support;

const PEAK: &str = "--peak-of";

pub fn run(command: &mut Command) {
    support::run(command).exits(0);
}

pub fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// Runs the sides in turns, so that noise falls on all alike, and keeps each one's best time.
/// A side that has used its allowance sits out the later turns.
pub fn in_turns<const N: usize>(mut sides: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    const TURNS: usize = 7;
    const ALLOWANCE: f64 = 15.0;
    let (mut best, mut spent) = ([f64::INFINITY; N], [0.0; N]);
    for _ in 0..TURNS {
        for (index, side) in sides.iter_mut().enumerate() {
            if spent[index] < ALLOWANCE {
                spent[index] += time(|| best[index] = best[index].min(side()));
            }
        }
    }
    best
}

/// A child's peak starts from its parent's size, so a fresh copy of this program starts the command.
pub fn peak_bytes(command: &Command) -> u64 {
    let mut fresh = Command::new(std::env::current_exe().unwrap());
    fresh.arg(PEAK).arg(command.get_program()).args(command.get_args());
    fresh.current_dir(command.get_current_dir().unwrap());
    support::run(&mut fresh).exits(0).stdout.trim().parse().unwrap()
}

/// The other end of [`peak_bytes`]. Returns whether `words` were such a request.
pub fn serve_peak_request(words: &[String]) -> bool {
    let [request, program, args @ ..] = words else { return false };
    if request != PEAK {
        return false;
    }
    run(Command::new(program).args(args));
    // SAFETY: `rusage` is plain integers, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), 0);
        usage
    };
    println!("{}", usage.ru_maxrss * if cfg!(target_os = "macos") { 1 } else { 1024 });
    true
}
