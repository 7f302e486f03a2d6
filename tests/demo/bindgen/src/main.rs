//! `wasm-bindgen --target web --out-dir OUT MODULE`, without compiling that command's web server and client.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, out] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bindgen MODULE OUT".into());
    };
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .generate(out)?;
    Ok(())
}
