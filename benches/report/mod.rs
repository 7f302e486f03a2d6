//! What the benchmarks' tables have in common.

pub fn heading(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n{}|", columns.join(" | "), "|---".repeat(columns.len()));
}

pub fn geometric_mean(ratios: impl Iterator<Item = f64>) -> f64 {
    let logarithms: Vec<f64> = ratios.map(f64::ln).collect();
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}
